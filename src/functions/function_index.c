#include "functions/function_index.h"

#include "dwarf/unit_part.h"

static struct dwfind_error *index_ranges(const struct unit *unit, void *zeroed)
{
	struct function_index *index = zeroed;
	TRY(unit_functions(unit, &index->tree));
	const struct function_tree *tree = index->tree;
	TRY(VECTOR_RESERVE(&index->ranges, tree->ranges.count));
	VECTOR_FOREACH(die, &tree->functions) {
		if (die->range_count == 0 || die->is_discarded)
			continue;
		struct range_span ranges = function_ranges(tree, die);
		VECTOR_FOREACH(range, &ranges)
			TRY(range_index_add(&index->ranges, *range,
					    (size_t)(die - tree->functions.items)));
	}
	TRY(range_index_finish(&index->ranges));
	return UNIT_SETTLE(unit, &index->ranges);
}

static void release_index(void *value)
{
	struct function_index *index = value;
	vector_release(&index->ranges);
}

struct dwfind_error *unit_function_index(const struct unit *unit,
					 const struct function_index **index)
{
	static const struct unit_part_reader reader = {UNIT_FUNCTION_INDEX, sizeof(**index),
						       index_ranges, release_index};
	void *value;
	TRY(unit_part(unit, &reader, &value));
	*index = value;
	return NULL;
}

const struct function_die *function_index_next(const struct function_index *index, uint64_t address,
					       uint32_t *next)
{
	if (*next == NO_INDEX)
		return NULL;
	const struct function_die *dies = index->tree->functions.items;
	uint32_t first = NO_INDEX, last = 0;
	FOREACH_RANGE_HOLDING(range, &index->ranges, address) {
		if (range->item >= *next && range->item < first)
			first = range->item;
		if (range->item > last)
			last = range->item;
	}
	*next = NO_INDEX;
	if (first == NO_INDEX)
		return NULL;
	/* Children follow their parents in a tree. */
	uint32_t end = function_outermost(index->tree, &dies[first])->end;
	if (last < end)
		return &dies[last];
	*next = end;
	uint32_t innermost = first;
	FOREACH_RANGE_HOLDING(range, &index->ranges, address)
		if (range->item > innermost && range->item < end)
			innermost = range->item;
	return &dies[innermost];
}
