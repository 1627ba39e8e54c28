#include "dwarf/function_at.h"

#include "dwarf/unit_map.h"

enum {
	UNITS_TRIED = 4,
};

typedef const struct function_die *tree_search(const struct function_tree *tree, struct range code);

static struct dwfind_error *search_units(struct image *image, struct range code,
					 tree_search *search, struct function_ref *function)
{
	*function = (struct function_ref){0};
	const struct unit_map *map;
	TRY(image_unit_map(image, &map));
	const struct unit *units[UNITS_TRIED];
	size_t count = unit_map_find(map, code.high > code.low ? code.high - 1 : code.low, units,
				     COUNT_OF(units));
	for (size_t i = 0; i < count && !function->die; i++) {
		const struct function_tree *tree;
		AUTO_ERROR struct dwfind_error *error = unit_functions(units[i], &tree);
		TRY(take_if_fatal(&error));
		if (!error)
			*function = (struct function_ref){tree, search(tree, code)};
	}
	return NULL;
}

static const struct function_die *made_of(const struct function_tree *tree, struct range code)
{
	VECTOR_FOREACH(die, &tree->functions) {
		if (die->is_inlined)
			continue;
		struct range_span ranges = function_ranges(tree, die);
		VECTOR_FOREACH(range, &ranges)
			if (range->low < range->high &&
			    (range->low == code.low ||
			     (range->low > code.low && range->high == code.high)))
				return die;
	}
	return NULL;
}

static const struct function_die *holding(const struct function_tree *tree, struct range code)
{
	return function_tree_innermost(tree, code.low);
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
