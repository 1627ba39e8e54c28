#include "address/locate.h"

#include "base/parallel.h"
#include "base/text.h"
#include "code/links.h"
#include "dwarf/losses.h"
#include "dwarf/stand_ins.h"
#include "dwarf/unit_map.h"
#include "dwarf/unit_part.h"
#include "functions/rows.h"
#include "functions/start.h"

/* What is kept for an image. */
struct locator {
	struct image *image;
	struct basis basis;
	const struct symbols *symbols; /* Either is NULL where `problem` says why. */
	const struct unit_map *map;
	struct dwfind_error *problem;
	struct dwfind_error *lack; /* Why some units, or the dwz file, are not there at all. */

	pthread_mutex_t lock; /* Guards the rest. */
	struct map names;     /* By the address of the struct symbol, or of a stub's callee. */
	struct arena arena;
};

static void destroy_locator(void *value)
{
	struct locator *locator = value;
	error_release(&locator->problem);
	error_release(&locator->lack);
	map_release(&locator->names);
	arena_release(&locator->arena);
	free(locator);
}

static struct dwfind_error *open_units(struct locator *locator)
{
	struct debuginfo *info;
	const struct unit_map *map;
	TRY(image_debuginfo(locator->image, &info));
	TRY(image_unit_map(locator->image, &map));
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
	locator->basis = image_basis(image);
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

struct dwfind_error *locate_unit(struct image *image, uint64_t address, const struct unit **unit)
{
	void *value;
	TRY(image_extra(image, &locator_kind, &value));
	const struct locator *locator = value;
	if (!locator->map || unit_map_find(locator->map, address, unit, 1) == 0)
		*unit = NULL;
	return NULL;
}

static struct dwfind_error *cached_display_name(struct locator *locator,
						const struct symbol *symbol, const char **name)
{
	HOLD_LOCK(&locator->lock);
	*name = map_get(&locator->names, (uintptr_t)symbol);
	if (*name)
		return NULL;
	TRY(symbol_display_name(locator->image, symbol, &locator->arena, name));
	return map_put(&locator->names, (uintptr_t)symbol, (void *)*name);
}

static struct source_frame place_in(const struct unit *unit, uint32_t file_index, uint32_t line,
				    uint32_t column)
{
	const struct source_file *file =
		file_index == NO_INDEX ? NULL : unit_file(unit, file_index);
	return (struct source_frame){NULL, file ? file->path : NULL, line, column};
}

static struct source_frame place_of_row(const struct unit *unit, const struct line_row *row)
{
	return row ? place_in(unit, row->file, row->line, row->column) : (struct source_frame){0};
}

/* The innermost frame stands at the line row, and each other at the call that it inlined. */
static struct dwfind_error *add_inline_chain(const struct owner *owner, uint64_t address,
					     struct source_location *location)
{
	const struct function_tree *tree = owner->tree;
	const struct line_row *row;
	TRY(function_row_at((struct function_ref){tree, owner->function}, address, &row));
	struct source_frame frame = place_of_row(tree->unit, row);
	for (const struct function_die *die = owner->innermost;; die = function_parent(tree, die)) {
		TRY(function_kept_name(tree, die, &frame.function));
		TRY(VECTOR_PUSH(&location->frames, frame));
		if (die == owner->function)
			return NULL;
		frame = place_in(tree->unit, die->call_file, die->call_line, die->call_column);
	}
}

/* Padding goes by the code after it. Assembly, and a DIE that lacks addresses, still have lines. */
static struct dwfind_error *add_unowned(struct image *image, const struct owners *owners,
					uint64_t address, struct source_location *location)
{
	struct padding_end start = {0};
	if (location->symbol)
		TRY(padding_at(image, location->symbol, address, &start));
	for (size_t i = 0; i < owners->unit_count && !start.row; i++) {
		start.unit = owners->units[i];
		TRY(symbol_row_at(start.unit, location->symbol, address, &start.row));
	}
	for (size_t i = 0; i < owners->unit_count; i++)
		location->problem = unit_problem(owners->units[i]) ?: location->problem;
	struct source_frame frame = place_of_row(start.unit, start.row);
	if (start.function.die)
		TRY(function_kept_name(start.function.tree, start.function.die, &frame.function));
	return start.row ? VECTOR_PUSH(&location->frames, frame) : NULL;
}

static struct dwfind_error *add_from_units(struct image *image, uint64_t address,
					   struct source_location *location)
{
	struct owners owners;
	const struct owner *owner;
	TRY(owners_at(image, address, &owners));
	TRY(owners_choose(&owners, location->symbol, &owner));
	if (!owner)
		return add_unowned(image, &owners, address, location);
	TRY(add_inline_chain(owner, address, location));
	location->problem = unit_problem(owner->tree->unit);
	return functions_folded_among(&owners, location->symbol,
				      (struct function_ref){owner->tree, owner->function},
				      &location->folded);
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

static struct dwfind_error *name_plt_stub(struct locator *locator, uint64_t address,
					  struct source_location *location)
{
	const char *callee = plt_callee(locator->image, address);
	if (!callee)
		return NULL;
	HOLD_LOCK(&locator->lock);
	struct source_frame frame = {.function = map_get(&locator->names, (uintptr_t)callee)};
	if (!frame.function) {
		TRY_ALLOC(frame.function = arena_printf(&locator->arena, "%s@plt", callee));
		TRY(map_put(&locator->names, (uintptr_t)callee, (void *)frame.function));
	}
	return VECTOR_PUSH(&location->frames, frame);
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
	location->basis = &locator->basis;
	if (locator->map)
		TRY(add_from_units(image, address, location));
	if (!location->problem && locator->lack && has_gap(location))
		location->problem = locator->lack;
	if (symbol)
		return name_by_symbol(locator, location);
	return location->frames.count == 0 ? name_plt_stub(locator, address, location) : NULL;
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
