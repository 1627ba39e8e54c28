#include "functions/owners.h"

#include "dwarf/unit_map.h"
#include "functions/function_index.h"

enum {
	UNITS_TRIED = 4,
};

typedef const struct function_die *unit_search(const struct function_index *index,
					       struct range code);

static struct dwfind_error *search_units(struct image *image, struct range code,
					 unit_search *search, struct function_ref *function)
{
	*function = (struct function_ref){0};
	const struct unit_map *map;
	TRY(image_unit_map(image, &map));
	const struct unit *units[UNITS_TRIED];
	size_t count = unit_map_find(map, code.high > code.low ? code.high - 1 : code.low, units,
				     COUNT_OF(units));
	for (size_t i = 0; i < count && !function->die; i++) {
		const struct function_index *index;
		AUTO_ERROR struct dwfind_error *error = unit_function_index(units[i], &index);
		TRY(take_if_fatal(&error));
		if (!error)
			*function = (struct function_ref){index->tree, search(index, code)};
	}
	return NULL;
}

/* The first out-of-line function with a range that starts with the code, or is its end. */
static const struct function_die *made_of(const struct function_index *index, struct range code)
{
	const struct function_die *dies = index->tree->functions.items;
	uint32_t first = NO_INDEX;
	FOREACH_RANGE_HOLDING(range, index, code.low)
		if (range->low == code.low && range->die < first && !dies[range->die].is_inlined)
			first = range->die;
	FOREACH_RANGE_HOLDING(range, index, code.high - 1)
		if (range->low > code.low && range->high == code.high && range->die < first &&
		    !dies[range->die].is_inlined)
			first = range->die;
	return first == NO_INDEX ? NULL : &dies[first];
}

static const struct function_die *holding(const struct function_index *index, struct range code)
{
	return function_index_innermost(index, code.low);
}

struct dwfind_error *function_of_symbol(struct image *image, struct range symbol,
					struct function_ref *function)
{
	return search_units(image, symbol, made_of, function);
}

struct dwfind_error *function_holding(struct image *image, uint64_t address,
				      struct function_ref *function)
{
	return search_units(image, (struct range){address, address}, holding, function);
}
