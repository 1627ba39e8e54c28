/* One unit's functions, arranged for lookup by address. owners.h does that for a whole image. */
#ifndef FUNCTIONS_FUNCTION_INDEX_H
#define FUNCTIONS_FUNCTION_INDEX_H

#include "dwarf/function_tree.h"

struct function_index {
	const struct function_tree *tree;
	range_index ranges;
};

/* Made on first use and owned by the debuginfo. */
MUST_USE struct dwfind_error *unit_function_index(const struct unit *unit,
						  const struct function_index **index);

/*
 * The innermost DIE that holds `address`, in the first function from DIE number `*next` on that
 * does; or NULL. `*next` moves on, so that another call finds a function folded with that one.
 */
const struct function_die *function_index_next(const struct function_index *index, uint64_t address,
					       uint32_t *next);

static inline const struct function_die *
function_index_innermost(const struct function_index *index, uint64_t address)
{
	return function_index_next(index, address, &(uint32_t){0});
}

#endif
