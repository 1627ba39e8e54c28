#include "functions/function_index.h"

#include "base/key_sort.h"
#include "dwarf/unit_part.h"

/* Steps from a range to the nearest one, itself or earlier, that reaches past `address`. */
static uint32_t first_reaching(const struct function_index *index, uint32_t at, uint64_t address)
{
	while (at != NO_INDEX && index->ranges.items[at].high <= address)
		at = index->ranges.items[at].below;
	return at;
}

static struct dwfind_error *index_ranges(const struct unit *unit, void *zeroed)
{
	struct function_index *index = zeroed;
	TRY(unit_functions(unit, &index->tree));
	const struct function_tree *tree = index->tree;
	TRY(VECTOR_RESERVE(&index->ranges, tree->ranges.count));
	VECTOR_FOREACH(die, &tree->functions) {
		if (die->range_count == 0 || die->is_discarded)
			continue;
		uint32_t number = (uint32_t)(die - tree->functions.items);
		struct range_span ranges = function_ranges(tree, die);
		VECTOR_FOREACH(range, &ranges) {
			struct indexed_range indexed = {range->low, range->high, number, NO_INDEX};
			if (range->low < range->high)
				TRY(VECTOR_PUSH(&index->ranges, indexed));
		}
	}
	TRY(VECTOR_SORT_BY_KEY(&index->ranges, low));
	for (uint32_t i = 1; i < index->ranges.count; i++) {
		struct indexed_range *range = &index->ranges.items[i];
		range->below = first_reaching(index, i - 1, range->low);
	}
	return VECTOR_SETTLE(&index->ranges, debuginfo_arena(unit->info));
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

static uint32_t last_starting_by(const struct function_index *index, uint64_t address)
{
	size_t after =
		PARTITION_POINT(i, index->ranges.count, index->ranges.items[i].low <= address);
	return after ? (uint32_t)after - 1 : NO_INDEX;
}

const struct indexed_range *function_index_next(const struct function_index *index,
						uint64_t address, const struct indexed_range *after)
{
	uint32_t from = after ? after->below : last_starting_by(index, address);
	uint32_t at = first_reaching(index, from, address);
	return at == NO_INDEX ? NULL : &index->ranges.items[at];
}

const struct function_die *function_index_innermost(const struct function_index *index,
						    uint64_t address)
{
	const struct function_die *dies = index->tree->functions.items;
	uint32_t first = NO_INDEX;
	FOREACH_RANGE_HOLDING(range, index, address)
		if (range->die < first)
			first = range->die;
	uint32_t innermost = first;
	FOREACH_RANGE_HOLDING(range, index, address)
		if (range->die > innermost && range->die < dies[first].end)
			innermost = range->die;
	return innermost == NO_INDEX ? NULL : &dies[innermost];
}
