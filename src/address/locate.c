#include "address/locate.h"

#include "address/folding.h"
#include "address/own_row.h"
#include "base/parallel.h"
#include "base/symbol_spelling.h"
#include "base/text.h"
#include "dwarf/losses.h"
#include "dwarf/unit_map.h"

#include <sys/param.h>

enum {
	MAX_ENTRY_PADDING = 64,
};

/* What is kept for an image. */
struct locator {
	struct image *image;
	const struct symbols *symbols; /* Either is NULL where `problem` says why. */
	const struct unit_map *map;
	struct dwfind_error *problem;
	struct dwfind_error *lack; /* Why some units, or the dwz file, are not there at all. */
	struct unit_index *indexes;
	size_t index_count;

	pthread_mutex_t lock; /* Guards the rest. */
	struct map demangled; /* By the address of the struct symbol. */
	struct arena arena;
};

static void destroy_locator(void *value)
{
	struct locator *locator = value;
	for (size_t i = 0; i < locator->index_count; i++)
		unit_index_release(&locator->indexes[i]);
	free(locator->indexes);
	error_release(&locator->problem);
	error_release(&locator->lack);
	map_release(&locator->demangled);
	arena_release(&locator->arena);
	free(locator);
}

static struct dwfind_error *open_units(struct locator *locator)
{
	struct debuginfo *info;
	const struct unit_map *map;
	TRY(image_debuginfo(locator->image, &info));
	TRY(image_unit_map(locator->image, &map));
	size_t count = debuginfo_units(info).count;
	TRY_ALLOC(locator->indexes = calloc(count + 1, sizeof(*locator->indexes)));
	for (size_t i = 0; i < count; i++)
		pthread_mutex_init(&locator->indexes[i].lock, NULL);
	locator->index_count = count;
	locator->lack = unit_losses_summary(&(struct unit_losses){0}, info);
	locator->map = map;
	return NULL;
}

static struct dwfind_error *create_locator(struct image *image, void **value)
{
	struct locator *locator;
	TRY_ALLOC(locator = malloc(sizeof(*locator)));
	*locator = (struct locator){.image = image, .lock = PTHREAD_MUTEX_INITIALIZER};

	locator->problem = open_units(locator);
	const struct symbols *symbols;
	AUTO_ERROR struct dwfind_error *no_symbols = image_symbols(image, &symbols);
	locator->symbols = no_symbols ? NULL : symbols;
	if (!locator->problem)
		locator->problem = TAKE(no_symbols);
	if (error_is_no_memory(locator->problem)) {
		destroy_locator(locator);
		return error_no_memory();
	}
	*value = locator;
	return NULL;
}

static const struct image_extra locator_kind = {create_locator, destroy_locator};

struct dwfind_error *locate_prepare(struct image *image)
{
	void *locator;
	return image_extra(image, &locator_kind, &locator);
}

static struct dwfind_error *cached_display_name(struct locator *locator,
						const struct symbol *symbol, const char **name)
{
	HOLD_LOCK(&locator->lock);
	*name = map_get(&locator->demangled, (uintptr_t)symbol);
	if (*name)
		return NULL;
	TRY(symbol_display_name(locator->image, symbol, &locator->arena, name));
	return map_put(&locator->demangled, (uintptr_t)symbol, (void *)*name);
}

static struct source_frame place_in(const struct unit *unit, uint32_t file_index, uint32_t line,
				    uint32_t column)
{
	const struct source_file *file =
		file_index == NO_INDEX ? NULL : unit_file(unit, file_index);
	return (struct source_frame){NULL, file ? file->path : NULL, line, column};
}

/* The innermost frame stands at the line row, and each other at the call that it inlined. */
static struct dwfind_error *add_inline_chain(const struct claim *claim, uint64_t address,
					     struct source_location *location)
{
	struct unit_index *index = claim->index;
	const struct line_row *row;
	TRY(claimed_row(claim, address, &row));
	struct source_frame frame = {0};
	if (row && claim_owns_row(claim, row))
		frame = place_in(index->unit, row->file, row->line, row->column);
	for (const struct function_die *die = claim->innermost;;
	     die = function_parent(index->tree, die)) {
		TRY(unit_index_name(index, die, &frame.function));
		TRY(VECTOR_PUSH(&location->frames, frame));
		if (die == claim->function)
			return NULL;
		frame = place_in(index->unit, die->call_file, die->call_line, die->call_column);
	}
}

static struct dwfind_error *add_claimed(const struct locator *locator, const struct claims *claims,
					uint64_t address, struct source_location *location)
{
	const struct claim *chosen;
	TRY(choose_claim(claims, location->symbol, &chosen));
	TRY(add_inline_chain(chosen, address, location));
	location->problem = chosen->index->problem;
	struct symbol_span aliases = {0};
	if (location->symbol)
		aliases = symbols_starting_at(locator->symbols, location->symbol->address);
	return list_folded(claims, chosen, aliases, location);
}

/* The units that cover an address, and their functions that hold it. */
struct cover {
	const struct unit *units[MAX_CLAIMS];
	size_t unit_count;
	struct claims claims;
};

static struct dwfind_error *find_cover(struct locator *locator, uint64_t address,
				       struct cover *cover, struct source_location *location)
{
	cover->unit_count = unit_map_find(locator->map, address, cover->units, MAX_CLAIMS);
	cover->claims.count = 0;
	for (size_t i = 0; i < cover->unit_count; i++) {
		struct unit_index *index = &locator->indexes[cover->units[i]->index];
		TRY(unit_index_build(index, cover->units[i]));
		unit_index_claim(index, address, &cover->claims);
		if (index->problem)
			location->problem = index->problem;
	}
	return NULL;
}

/* The place of the first row that starts exactly at `address`; with no file if there is none. */
static struct source_frame place_starting_at(const struct locator *locator,
					     const struct cover *cover, uint64_t address)
{
	for (size_t i = 0; i < cover->unit_count; i++) {
		const struct line_table *lines = locator->indexes[cover->units[i]->index].lines;
		struct line_span rows = lines ? line_rows_between(lines, address, address + 1)
					      : (struct line_span){0};
		if (rows.count > 0)
			return place_in(cover->units[i], rows.items->file, rows.items->line,
					rows.items->column);
	}
	return (struct source_frame){0};
}

/*
 * GCC leaves the padding of -fpatchable-function-entry out of the function's DIE and rows. A row
 * at its first byte is the last of the function before, so it yields to a DIE that starts later.
 */
static struct dwfind_error *add_if_padding(struct locator *locator, uint64_t address, bool has_row,
					   struct source_location *location)
{
	const struct symbol *symbol = location->symbol;
	if (symbol->kind != SYMBOL_FUNCTION || is_cold_symbol(symbol->name))
		return NULL;
	uint64_t end = symbol->address + MIN(symbol->size, MAX_ENTRY_PADDING);
	struct source_frame frame = {0};
	struct cover cover;
	for (uint64_t at = symbol->address + 1; !frame.file && at < end; at++) {
		TRY(find_cover(locator, at, &cover, location));
		frame = place_starting_at(locator, &cover, at);
		if (frame.file && (at <= address || (has_row && cover.claims.count == 0)))
			return NULL;
	}
	if (!frame.file)
		return NULL;
	if (cover.claims.count > 0) {
		const struct claim *chosen;
		TRY(choose_claim(&cover.claims, symbol, &chosen));
		TRY(unit_index_name(chosen->index, chosen->function, &frame.function));
	}
	return VECTOR_PUSH(&location->frames, frame);
}

static struct dwfind_error *add_from_units(struct locator *locator, uint64_t address,
					   struct source_location *location)
{
	struct cover cover;
	TRY(find_cover(locator, address, &cover, location));
	if (cover.claims.count > 0)
		return add_claimed(locator, &cover.claims, address, location);

	/* Assembly, and a function whose DIE lacks addresses, still have their lines. */
	const struct line_row *row = NULL;
	const struct unit *unit = NULL;
	for (size_t i = 0; i < cover.unit_count && !row; i++) {
		unit = cover.units[i];
		row = own_row_of_symbol(&locator->indexes[unit->index], location->symbol, address);
	}
	if (location->symbol && address - location->symbol->address < MAX_ENTRY_PADDING)
		TRY(add_if_padding(locator, address, row != NULL, location));
	if (!row || location->frames.count > 0)
		return NULL;
	return VECTOR_PUSH(&location->frames, place_in(unit, row->file, row->line, row->column));
}

static bool has_gap(const struct source_location *location)
{
	VECTOR_FOREACH(frame, &location->frames)
		if (!frame->function || !frame->file)
			return true;
	return location->frames.count == 0;
}

static struct dwfind_error *name_by_symbol(struct locator *locator,
					   struct source_location *location)
{
	if (location->frames.count == 0)
		TRY(VECTOR_PUSH(&location->frames, (struct source_frame){0}));
	struct source_frame *last = &location->frames.items[location->frames.count - 1];
	/* GCC gives a C++ function no linkage name unless it is external. */
	bool lacks_linkage_name = last->function && !image_context(locator->image)->demangle &&
				  starts_with(location->symbol->name, "_Z") &&
				  !starts_with(last->function, "_Z");
	if (last->function && !lacks_linkage_name)
		return NULL;
	return cached_display_name(locator, location->symbol, &last->function);
}

struct dwfind_error *locate_in_symbol(struct image *image, const struct symbol *symbol,
				      uint64_t address, struct source_location *location)
{
	void *value;
	TRY(image_extra(image, &locator_kind, &value));
	struct locator *locator = value;

	if (!symbol && locator->symbols)
		symbol = symbol_holding(locator->symbols, address);
	location->symbol = symbol;
	location->frames.count = 0;
	location->folded.count = 0;
	location->problem = locator->problem;
	if (locator->map)
		TRY(add_from_units(locator, address, location));
	if (!location->problem && locator->lack && has_gap(location))
		location->problem = locator->lack;
	return symbol ? name_by_symbol(locator, location) : NULL;
}

struct dwfind_error *locate_address(struct image *image, uint64_t address,
				    struct source_location *location)
{
	return locate_in_symbol(image, NULL, address, location);
}

void source_location_release(struct source_location *location)
{
	vector_release(&location->frames);
	vector_release(&location->folded);
}
