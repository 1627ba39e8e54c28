#include "stack/places.h"

#include "address/shared_code.h"
#include "base/notes.h"
#include "stack/jit_modules.h"

void places_release(struct places *places)
{
	source_location_release(&places->scratch);
	modules_release(&places->modules);
}

/* A place of which only the module is known. */
static struct dwfind_error *new_blank_place(struct places *places, struct module *module,
					    enum dwfind_stack_reason trouble, struct place **place)
{
	struct dwfind_code *code;
	TRY_ALLOC(code = ARENA_NEW(&places->modules.arena, struct dwfind_code, 1));
	TRY_ALLOC(*place = ARENA_NEW(&places->modules.arena, struct place, 1));
	*code = (struct dwfind_code){.id = places->code_count++,
				     .module = module ? module->path : NULL};
	**place = (struct place){.module = module, .rules.trouble = trouble, .code = code};
	return NULL;
}

static struct dwfind_error *describe(struct places *places, const struct code_point *point,
				     struct place *place)
{
	struct source_location *location = &places->scratch;
	/* Nothing calls a trampoline, so the address before it belongs to other code. */
	TRY(locate_address(point->image,
			   place->rules.trampoline ? point->address : lookup_address(point),
			   location));
	if (location->problem)
		place->module->debuginfo_problem = location->problem;

	const struct symbol *symbol = location->symbol;
	size_t known = location->frames.count;
	size_t count = known && !places->no_inlines ? known : 1;
	struct dwfind_code *codes;
	TRY_ALLOC(codes = ARENA_NEW(&places->modules.arena, struct dwfind_code, count));
	for (size_t i = 0; i < count; i++) {
		struct source_frame source = known ? location->frames.items[known - count + i]
						   : (struct source_frame){0};
		codes[i] = (struct dwfind_code){
			.id = places->code_count++,
			.module = place->module->path,
			.symbol = symbol ? symbol->name : NULL,
			.offset = symbol ? point->address - symbol->address : 0,
			.function = source.function,
			.file = source.file,
			.line = source.line,
			.column = source.column,
			.inlined_into = i + 1 < count ? &codes[i + 1] : NULL,
		};
	}
	TRY(note_shared_code(point->image, location, UNRESERVED_NAMES, &places->modules.arena,
			     &codes[count - 1].notes));
	TRY(basis_add_note(location->basis, &places->modules.arena, &codes[count - 1].notes));
	place->code = codes;
	return NULL;
}

/* makecontext() has a coroutine return to the first byte of one of these, which called nothing. */
static bool is_context_end(const struct symbols *symbols, uint64_t address)
{
	struct symbol_span found = symbols_starting_at(symbols, address);
	VECTOR_FOREACH(symbol, &found)
		if (strcmp(symbol->name, "__start_context") == 0 ||
		    strcmp(symbol->name, "__startcontext") == 0)
			return true;
	return false;
}

static struct dwfind_error *new_place(struct places *places, struct module *module, uint64_t offset,
				      bool is_return, struct place **place)
{
	struct code_point point = {.image = module->image, .is_return = is_return};
	bool exists;
	TRY(module_address(module, offset - is_return, &point.address, &exists));
	if (!exists)
		return new_blank_place(places, module, DWFIND_STACK_NO_CFI, place);
	point.address += is_return;

	const struct symbols *symbols;
	TRY(image_symbols(module->image, &symbols));
	bool ends_context = is_return && is_context_end(symbols, point.address);
	point.is_return &= !ends_context;
	point.symbol = symbol_holding(symbols, lookup_address(&point));

	TRY_ALLOC(*place = ARENA_NEW(&places->modules.arena, struct place, 1));
	(*place)->module = module;
	(*place)->address = point.address;
	(*place)->lookup_address = lookup_address(&point);
	(*place)->rules.is_outermost = ends_context;
	/* The kernel has walked its own frames. */
	if (!ends_context && module->kind != MODULE_KERNEL && module->kind != MODULE_KERNEL_MODULE)
		TRY(rules_at(&point, &places->modules.arena, &(*place)->rules));
	return describe(places, &point, *place);
}

static struct dwfind_error *place_in_module(struct places *places, struct module *module,
					    uint64_t offset, bool is_return,
					    const struct place **place)
{
	TRY(module_open(&places->modules, module));
	/* Without an image all addresses are alike, and code made at run time has ever new ones. */
	uint64_t key = module->image ? offset << 1 | is_return : 0;
	*place = map_get(&module->places, key);
	if (*place)
		return NULL;

	struct place *made = NULL;
	if (module->image)
		TRY(new_place(places, module, offset, is_return, &made));
	else
		TRY(new_blank_place(places, module,
				    module->error ? DWFIND_STACK_MISSING_FILE : DWFIND_STACK_NO_CFI,
				    &made));
	*place = made;
	return map_put(&module->places, key, made);
}

static struct dwfind_error *new_jit_place(struct places *places, struct module *module,
					  const struct jit_symbol *symbol, uint64_t address,
					  struct place **place)
{
	struct arena *arena = &places->modules.arena;
	struct dwfind_code code = {
		.id = places->code_count++,
		.module = module->path,
		.symbol = symbol->name,
		.offset = address - symbol->start,
		.function = symbol->name,
	};
	/* The map has no times. Its last word is true of a process that still runs. */
	if (symbol->earlier_name && !places->modules.process)
		TRY(note_prepend(&code.notes, arena, "reused-code",
				 arena_printf(arena, "earlier, this address was in %s",
					      symbol->earlier_name)));
	TRY_ALLOC(*place = ARENA_NEW(arena, struct place, 1));
	**place = (struct place){.module = module, .rules.trouble = DWFIND_STACK_NO_CFI};
	TRY_ALLOC((*place)->code = arena_copy(arena, &code, 1, sizeof(code)));
	return NULL;
}

/* Leaves `*place` NULL unless the module's map names the address. */
static struct dwfind_error *place_in_jit_map(struct places *places, struct module *module,
					     uint64_t address, bool is_return,
					     const struct place **place)
{
	struct jit_symbol symbol;
	struct place *made;
	uint64_t key = address << 1 | is_return;
	if (!module->jit.names.count)
		return NULL;
	*place = map_get(&module->places, key);
	if (*place || !jit_map_find(&module->jit, address - is_return, &symbol))
		return NULL;
	TRY(new_jit_place(places, module, &symbol, address, &made));
	*place = made;
	return map_put(&module->places, key, made);
}

/* A child runs the code that its parent made before the fork. */
static struct dwfind_error *place_in_made_code(struct places *places,
					       const struct address_space *space,
					       const struct mapping *mapping, uint64_t address,
					       bool is_return, const struct place **place)
{
	const int32_t makers[] = {space->pid, space->parent_pid};
	TRY(place_in_jit_map(places, mapping->module, address - mapping->start + mapping->offset,
			     is_return, place));
	for (size_t i = 0; i < COUNT_OF(makers) && makers[i] && !*place; i++) {
		struct module *module;
		TRY(jit_module(&places->modules, space, makers[i], &module));
		TRY(place_in_jit_map(places, module, address, is_return, place));
	}
	return NULL;
}

struct dwfind_error *place_at(struct places *places, const struct address_space *space,
			      uint64_t address, bool is_return, const struct place **place)
{
	const struct mapping *mapping = space_find(space, address);
	if (!mapping && is_return)
		mapping = space_find(space, address - 1);
	*place = NULL;
	if (mapping && mapping->module->kind == MODULE_ANONYMOUS)
		TRY(place_in_made_code(places, space, mapping, address, is_return, place));
	if (*place)
		return NULL;
	if (mapping)
		return place_in_module(places, mapping->module,
				       address - mapping->start + mapping->offset, is_return,
				       place);
	if (!places->unmapped)
		TRY(new_blank_place(places, NULL, DWFIND_STACK_UNMAPPED, &places->unmapped));
	*place = places->unmapped;
	return NULL;
}
