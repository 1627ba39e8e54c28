#include "functions/owners.h"

#include "base/symbol_spelling.h"
#include "dwarf/unit_map.h"
#include "functions/function_index.h"

static struct dwfind_error *add_owners(const struct unit *unit, uint64_t address,
				       struct owners *owners)
{
	const struct function_index *index;
	AUTO_ERROR struct dwfind_error *error = unit_function_index(unit, &index);
	if (error)
		return take_if_fatal(&error);
	uint32_t next = 0;
	for (const struct function_die *die;
	     owners->count < MAX_OWNERS && (die = function_index_next(index, address, &next));)
		owners->items[owners->count++] =
			(struct owner){index->tree, function_outermost(index->tree, die), die};
	return NULL;
}

struct dwfind_error *owners_at(struct image *image, uint64_t address, struct owners *owners)
{
	owners->count = owners->unit_count = 0;
	const struct unit_map *map;
	struct dwfind_error *error = image_unit_map(image, &map);
	if (error) {
		AUTO_ERROR struct dwfind_error *no_debuginfo = error;
		return take_if_fatal(&no_debuginfo);
	}
	owners->unit_count = unit_map_find(map, address, owners->units, MAX_OWNERS);
	for (size_t i = 0; i < owners->unit_count; i++)
		TRY(add_owners(owners->units[i], address, owners));
	return NULL;
}

struct dwfind_error *owners_choose(const struct owners *owners, const struct symbol *symbol,
				   const struct owner **chosen)
{
	*chosen = owners->count > 0 ? owners->items : NULL;
	for (size_t i = 0; symbol && owners->count > 1 && i < owners->count; i++) {
		struct identity identity;
		TRY(function_identify(owners->items[i].tree, owners->items[i].function, &identity));
		const char *name = symbol_name_of(&identity);
		if (name && is_made_from(symbol->name, name)) {
			*chosen = &owners->items[i];
			break;
		}
	}
	return NULL;
}

struct dwfind_error *function_holding(struct image *image, uint64_t address,
				      struct function_ref *function)
{
	const struct symbols *symbols;
	struct owners owners;
	const struct owner *owner;
	TRY(image_symbols(image, &symbols));
	TRY(owners_at(image, address, &owners));
	TRY(owners_choose(&owners, symbol_holding(symbols, address), &owner));
	*function = owner ? (struct function_ref){owner->tree, owner->innermost}
			  : (struct function_ref){0};
	return NULL;
}
