/* The CFI rows of an address or a function, for the caller. */
#include "address/cfi_rules.h"
#include "address/names.h"
#include "address/place.h"
#include "address/unsaved_return.h"
#include "base/nearest.h"
#include "base/notes.h"
#include "target/addresses.h"
#include "target/debug_file.h"

#include <inttypes.h>

struct cfi_listing {
	struct dwfind_cfi_rows shown; /* First, so that the caller's pointer is the listing's. */
	VECTOR(const struct dwfind_cfi_row *) rows;
	struct arena arena;
};

/* Lists the rows that overlap a range. */
struct row_lister {
	struct cfi_listing *listing;
	struct image *image;
	const struct symbol *symbol; /* That names the range, or NULL. */
	uint64_t low;
	uint64_t high;
	bool has_unsaved_call; /* In the FDE that is being listed. */
	uint64_t unsaved_call;
	struct dwfind_error *error;
};

static struct dwfind_error *new_row(struct row_lister *lister, uint64_t low, uint64_t high,
				    struct dwfind_cfi_row **row)
{
	const struct symbol *symbol = lister->symbol;
	if (!symbol) {
		const struct symbols *symbols;
		TRY(image_symbols(lister->image, &symbols));
		symbol = symbol_holding(symbols, lister->low);
	}
	/* A row may start before its symbol, as that of a signal trampoline does. */
	if (symbol && low < symbol->address)
		low = symbol->address;
	TRY_ALLOC(*row = ARENA_NEW(&lister->listing->arena, struct dwfind_cfi_row, 1));
	uint64_t shown_low = address_for_display(lister->image, low);
	**row = (struct dwfind_cfi_row){
		.target = image_path(lister->image),
		.low = shown_low,
		.high = shown_low + (high - low),
		.symbol = symbol ? symbol->name : NULL,
		.offset = symbol ? low - symbol->address : 0,
	};
	return VECTOR_PUSH(&lister->listing->rows, *row);
}

static struct dwfind_error *note_return_address(struct row_lister *lister,
						const struct cfi_row *row,
						struct dwfind_cfi_row *shown)
{
	struct arena *arena = &lister->listing->arena;
	const struct dwfind_cfi_rule *rule = shown->return_address;
	if (rule->kind == DWFIND_CFI_UNDEFINED)
		return note_prepend(&shown->notes, arena, "outermost",
				    "there is no return address: the stack ends here");
	if (lister->has_unsaved_call)
		return note_prepend(
			&shown->notes, arena, "return-never-saved",
			arena_printf(arena,
				     "the CFI is wrong: it leaves the return address in the link "
				     "register, %s, which the call at 0x%" PRIx64 " overwrites",
				     rule->name,
				     address_for_display(lister->image, lister->unsaved_call)));
	if (!return_is_in_link_register(lister->image, row))
		return NULL;
	return note_prepend(&shown->notes, arena, "return-in-link-register",
			    arena_printf(arena,
					 "the return address is still in the link register, %s",
					 rule->name));
}

static struct dwfind_error *add_row(struct row_lister *lister, const struct cfi_row *row)
{
	struct arena *arena = &lister->listing->arena;
	struct dwfind_cfi_row *shown;
	TRY(new_row(lister, row->low, row->high, &shown));
	shown->table = cfi_section_name(row->fde->section);
	TRY(show_rules(lister->image, row, arena, shown));
	if (row->is_return_signed)
		TRY(note_prepend(
			&shown->notes, arena, "return-signed",
			"the return address is signed, so its top bits are no part of it"));
	if (row->is_signal_frame)
		TRY(note_prepend(&shown->notes, arena, "signal-frame",
				 "this is a signal frame: it leads to the instruction that was "
				 "interrupted, not to one after a call"));
	return note_return_address(lister, row, shown);
}

static bool visit_row(void *data, const struct cfi_row *row)
{
	struct row_lister *lister = data;
	if (row->high > lister->low)
		lister->error = add_row(lister, row);
	return !lister->error && row->high < lister->high;
}

/* Where the next FDE after `address` starts, if that is before `*end`. */
static struct dwfind_error *limit_to_next_fde(struct image *image, uint64_t address, uint64_t *end)
{
	for (enum cfi_section section = CFI_EH_FRAME; section < CFI_SECTIONS; section++) {
		struct cfi_fde_span fdes;
		TRY(cfi_fdes(image, section, &fdes));
		size_t next = PARTITION_POINT(i, fdes.count, fdes.items[i].low <= address);
		if (next < fdes.count && fdes.items[next].low < *end)
			*end = fdes.items[next].low;
	}
	return NULL;
}

static const char *words_for_gap(struct image *image)
{
	const struct debug_file *file;
	AUTO_ERROR struct dwfind_error *missing = image_debug_file(image, DEBUG_FRAMES, &file);
	if (image_section_named(image, ".ARM.exidx"))
		return "no CFI covers this; the file has .ARM.exidx tables, which are not read";
	if (missing)
		return "no CFI covers this, unless it is in a debug file, which was not found";
	if (image_section_named(image, ".orc_unwind"))
		return "no CFI covers this; the kernel unwinds by its ORC tables, which are not "
		       "read";
	return "no CFI covers this, so an unwinder must guess its caller";
}

static struct dwfind_error *add_gap(struct row_lister *lister)
{
	const struct section *frames = image_section_named(lister->image, ".eh_frame");
	if (frames && frames->size > 0 && image_bytes_at(lister->image, frames->address).size == 0)
		return error_new(DWFIND_ERROR_MISSING_FILE,
				 "%s is a debug file, and has no copy of .eh_frame; name the file "
				 "that it belongs to",
				 image_path(lister->image));
	uint64_t end = lister->high;
	struct dwfind_cfi_row *shown;
	TRY(limit_to_next_fde(lister->image, lister->low, &end));
	TRY(new_row(lister, lister->low, end, &shown));
	lister->low = end;
	return note_prepend(&shown->notes, &lister->listing->arena, "no-cfi",
			    words_for_gap(lister->image));
}

static struct dwfind_error *list_range(struct cfi_listing *listing, struct image *image,
				       const struct symbol *symbol, uint64_t low, uint64_t size)
{
	struct row_lister lister = {.listing = listing,
				    .image = image,
				    .symbol = symbol,
				    .low = low,
				    .high = low + size};
	while (lister.low < lister.high) {
		const struct cfi_fde *fde;
		TRY(cfi_fde_at(image, lister.low, &fde));
		if (!fde) {
			TRY(add_gap(&lister));
			continue;
		}
		TRY(find_unsaved_call(image, fde, &lister.has_unsaved_call, &lister.unsaved_call));
		TRY(cfi_walk_rows(fde, visit_row, &lister));
		TRY(lister.error);
		lister.low = fde->high;
	}
	return NULL;
}

/* Consumes `cause`, and gives it back with the names that may have been meant. */
static struct dwfind_error *suggest_symbols(struct image *image, const struct address_query *query,
					    struct dwfind_error *cause)
{
	AUTO_ERROR struct dwfind_error *error = cause;
	if (dwfind_error_code(error) != DWFIND_ERROR_NOT_FOUND || query->module)
		return TAKE(error);
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	AUTO_VECTOR near_name_list near = {0};
	struct symbol_span all = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &all)
		TRY(nearest_offer(&near, query->name, symbol->name));
	return nearest_suggest(&near, TAKE(error));
}

static struct dwfind_error *list_functions(struct cfi_listing *listing,
					   struct dwfind_target *target,
					   const struct address_query *query)
{
	AUTO_VECTOR symbol_list found = {0};
	struct image *image;
	struct dwfind_error *error = symbols_for_query(target, query, true, &image, &found);
	if (error)
		return suggest_symbols(target_image(target, 0), query, error);
	VECTOR_FOREACH(item, &found) {
		const struct symbol *symbol = *item;
		const struct cfi_fde *fde;
		TRY(cfi_fde_at(image, symbol->address, &fde));
		uint64_t size = symbol->size ? symbol->size : fde ? fde->high - symbol->address : 1;
		TRY(list_range(listing, image, symbol, symbol->address, size));
	}
	return NULL;
}

static struct dwfind_error *list_query(struct cfi_listing *listing, struct dwfind_target *target,
				       const char *text,
				       const struct dwfind_address_options *options)
{
	struct address_query query;
	TRY(address_query_parse(text, &listing->arena, &query));
	if (!query.is_number && !query.has_offset)
		return list_functions(listing, target, &query);
	struct query_place place;
	TRY(place_query(target, &query, options, &place));
	/* Copies that share their source lines need not share their frames. */
	if (place.has_twins)
		return error_new(
			DWFIND_ERROR_REFUSED,
			"several symbols are named '%s'; give an address, or the name alone",
			query.name);
	if (query.is_number && (place.symbol || place.could_be_name))
		return list_functions(listing, target, &query);
	return list_range(listing, place.image, place.symbol, place_lookup_address(&place), 1);
}

struct dwfind_error *dwfind_find_cfi(struct dwfind_target *target, const char *query,
				     const struct dwfind_address_options *options,
				     struct dwfind_cfi_rows **rows)
{
	struct dwfind_address_options known;
	struct cfi_listing *listing;
	TRY(address_options_read(options, &known));
	TRY_ALLOC(listing = calloc(1, sizeof(*listing)));
	struct dwfind_error *error = list_query(listing, target, query, &known);
	if (error) {
		dwfind_cfi_rows_free(&listing->shown);
		return error_prefix(error, "%s", query);
	}
	listing->shown = (struct dwfind_cfi_rows){listing->rows.items, listing->rows.count};
	*rows = &listing->shown;
	return NULL;
}

void dwfind_cfi_rows_free(struct dwfind_cfi_rows *rows)
{
	struct cfi_listing *listing = (struct cfi_listing *)rows;
	if (!listing)
		return;
	vector_release(&listing->rows);
	arena_release(&listing->arena);
	free(listing);
}
