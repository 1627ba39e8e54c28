/* Which of the symbols of one name a query means. */
#include "address/boundary.h"
#include "address/locate.h"
#include "address/names.h"
#include "address/place.h"
#include "base/text.h"
#include "target/addresses.h"

#include <inttypes.h>

enum {
	MAX_LISTED_ADDRESSES = 8,
};

/* The kernel's size is the distance to the next symbol that it kept, so it counts padding in. */
static bool has_kernel_size(const struct image *image, const struct symbols *symbols,
			    const struct symbol *symbol, uint64_t size)
{
	struct symbol_span all = symbols_in_code(symbols);
	const struct section *section = image_section_at(image, symbol->address);
	if (size == symbol->size)
		return true;
	for (size_t at = PARTITION_POINT(i, all.count, all.items[i].address <= symbol->address);
	     at < all.count && image_section_at(image, all.items[at].address) == section; at++) {
		uint64_t distance = all.items[at].address - symbol->address;
		if (distance >= size || all.items[at].kind == SYMBOL_FUNCTION)
			return distance == size;
	}
	return size > symbol->size;
}

static struct dwfind_error *keep_those_of_size(struct image *image, uint64_t size,
					       symbol_list *found)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	const struct symbol *first = found->items[0];
	size_t kept = 0;
	VECTOR_FOREACH(symbol, found)
		if (has_kernel_size(image, symbols, *symbol, size))
			found->items[kept++] = *symbol;
	found->count = kept;
	if (kept > 0)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED,
			 "%s is probably from another build: its %s has 0x%" PRIx64
			 " bytes, not 0x%" PRIx64,
			 image_path(image), first->name, first->size, size);
}

static struct dwfind_error *refuse_choice(const struct image *image,
					  const struct address_query *query,
					  const symbol_list *found)
{
	AUTO_TEXT struct text choices = {0};
	for (size_t i = 0; i < found->count && i < MAX_LISTED_ADDRESSES; i++) {
		uint64_t address = found->items[i]->address;
		const struct section *section = image_section_at(image, address);
		text_append(&choices, i ? ", " : "");
		if (section && image_kind(image) == IMAGE_MODULE)
			text_printf(&choices, "%s+", section->name);
		else
			address_to_runtime(image, address, &address);
		text_printf(&choices, "0x%" PRIx64,
			    address_for_display(image, address) + query->offset);
	}
	return error_new(DWFIND_ERROR_REFUSED, "%zu symbols are named '%s'; give an address: %s%s",
			 found->count, query->name, text_string(&choices),
			 found->count > MAX_LISTED_ADDRESSES ? ", ..." : "");
}

/* Of the versions of a library's function, a bare name means the default one. */
static void keep_default_version(symbol_list *found)
{
	const struct symbol *preferred = NULL;
	VECTOR_FOREACH(symbol, found) {
		if (!(*symbol)->version)
			return;
		if ((*symbol)->is_default_version)
			preferred = *symbol;
	}
	if (preferred) {
		found->items[0] = preferred;
		found->count = 1;
	}
}

static bool have_same_frames(const struct source_location *a, const struct source_location *b)
{
	if (a->frames.count != b->frames.count)
		return false;
	for (size_t i = 0; i < a->frames.count; i++) {
		const struct source_frame *x = &a->frames.items[i], *y = &b->frames.items[i];
		if (!x->file || x->line != y->line || compare_strings(x->file, y->file) != 0 ||
		    compare_strings(x->function, y->function) != 0)
			return false;
	}
	return true;
}

/* Each unit has its own copy of a header's static function, and often they are all alike. */
static struct dwfind_error *lead_to_same_source(struct image *image, const symbol_list *found,
						uint64_t offset, bool *are_same)
{
	AUTO_SOURCE_LOCATION struct source_location first = {0};
	AUTO_SOURCE_LOCATION struct source_location other = {0};
	*are_same = true;
	for (size_t i = 0; i < found->count && *are_same; i++) {
		const struct symbol *symbol = found->items[i];
		TRY(locate_in_symbol(image, symbol, symbol->address + offset, i ? &other : &first));
		*are_same = i == 0 || have_same_frames(&first, &other);
	}
	return NULL;
}

/* A label with no size reaches as far as the symbol table lets it. */
static struct dwfind_error *require_inside(const struct address_query *query,
					   const struct query_place *place)
{
	const struct symbols *symbols;
	TRY(image_symbols(place->image, &symbols));
	const struct symbol *symbol = place->symbol;
	uint64_t size = query->size ? query->size : symbol->size;
	uint64_t reach = query->offset - place->is_return;
	const struct symbol *holder = symbol_holding(symbols, place_lookup_address(place));
	bool is_under_label = size == 0 && holder && holder->address <= symbol->address &&
			      place->address >= symbol->address;
	if (reach == 0 || reach < size || is_under_label)
		return NULL;
	return error_new(DWFIND_ERROR_NOT_FOUND, "offset 0x%" PRIx64 " is past the end of %s",
			 query->offset, symbol->name);
}

/* Only a call that ends the function before, and never returns, leaves such a return address. */
static struct dwfind_error *any_follows_call(struct image *image, const symbol_list *found,
					     bool *follows)
{
	*follows = false;
	for (size_t i = 0; i < found->count && !*follows; i++) {
		enum boundary boundary;
		TRY(boundary_at(image, found->items[i]->address, &boundary));
		*follows = boundary == BOUNDARY_AFTER_CALL;
	}
	return NULL;
}

struct dwfind_error *place_symbol(struct dwfind_target *target, const struct address_query *query,
				  struct query_place *place)
{
	AUTO_VECTOR symbol_list found = {0};
	TRY(symbols_for_query(target, query, false, &place->image, &found));
	if (query->size)
		TRY(keep_those_of_size(place->image, query->size, &found));
	keep_default_version(&found);
	if (place->is_return && query->offset == 0) {
		TRY(any_follows_call(place->image, &found, &place->is_return));
		place->ends_function_before = place->is_return;
	}
	if (place->ends_function_before) {
		place->address = found.items[0]->address;
		return found.count > 1 ? refuse_choice(place->image, query, &found) : NULL;
	}
	if (found.count > 1) {
		TRY(lead_to_same_source(place->image, &found, query->offset - place->is_return,
					&place->has_twins));
		if (!place->has_twins)
			return refuse_choice(place->image, query, &found);
	}
	place->symbol = found.items[0];
	place->address = place->symbol->address + query->offset;
	return require_inside(query, place);
}
