/* One unit's functions, arranged for lookup by address. */
#ifndef FUNCTIONS_FUNCTION_INDEX_H
#define FUNCTIONS_FUNCTION_INDEX_H

#include "dwarf/function_tree.h"

/* One range of a function DIE. */
struct indexed_range {
	uint64_t low;
	uint64_t high;
	uint32_t die;
	uint32_t below; /* The nearest earlier range that reaches past `low`, or NO_INDEX. */
};

struct function_index {
	const struct function_tree *tree;
	VECTOR(struct indexed_range) ranges; /* By `low`. */
};

/* Made on first use and owned by the debuginfo. */
MUST_USE struct dwfind_error *unit_function_index(const struct unit *unit,
						  const struct function_index **index);

/* The next range that holds `address`, or with `after` NULL the first. NULL at the end. */
const struct indexed_range *function_index_next(const struct function_index *index,
						uint64_t address,
						const struct indexed_range *after);

#define FOREACH_RANGE_HOLDING(range, index, address)                                               \
	for (const struct indexed_range *range = NULL;                                             \
	     ((range) = function_index_next((index), (address), (range)));)

/* The innermost function whose code holds `address`, in the first of folded ones; or NULL. */
const struct function_die *function_index_innermost(const struct function_index *index,
						    uint64_t address);

#endif
