/* The variable at an address of data, and those of a function's frame. */
#include "address/records/records.h"

#include "base/key_sort.h"
#include "dwarf/dies.h"

enum {
	MAX_SCOPE_DEPTH = 256,
	DW_AT_LLVM_TAG_OFFSET = 0x3e03,
};

struct placed_global {
	uint64_t address;
	die_id die;
};

typedef VECTOR(struct placed_global) global_list;

struct walk {
	const struct unit *unit;
	struct dwfind_error *(*visit)(struct walk *walk, Dwarf_Die *function, Dwarf_Die *variable);

	global_list *globals;

	struct arena *arena;
	const struct dwfind_recorded_variable **link;
	Dwarf_Die outer; /* The function whose frame it is. */
};

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_SCOPE_DEPTH. */
static struct dwfind_error *walk_scope(struct walk *walk, Dwarf_Die *function, Dwarf_Die *scope,
				       unsigned depth)
{
	for (Dwarf_Die child = {0}; depth < MAX_SCOPE_DEPTH && next_child(scope, &child);) {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			TRY(walk->visit(walk, function, &child));
		else if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
			TRY(walk_scope(walk, &child, &child, depth + 1));
		else if (tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
			 tag == DW_TAG_module)
			TRY(walk_scope(walk, function, &child, depth + 1));
	}
	return NULL;
}

static bool fixed_address(Dwarf_Die *variable, uint64_t *address)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Op *operations;
	size_t count;
	if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &operations,
			      &count) != 0 ||
	    count != 1)
		return false;
	*address = operations->number;
	if (operations->atom == DW_OP_addrx || operations->atom == DW_OP_GNU_addr_index)
		return dwarf_getlocation_attr(&location, operations, &indexed) == 0 &&
		       dwarf_formaddr(&indexed, address) == 0;
	return operations->atom == DW_OP_addr;
}

static struct dwfind_error *place_global(struct walk *walk, Dwarf_Die *function,
					 Dwarf_Die *variable)
{
	(void)function;
	struct placed_global global;
	if (!fixed_address(variable, &global.address))
		return NULL;
	global.die = debuginfo_die_id(walk->unit, variable);
	return global.die ? VECTOR_PUSH(walk->globals, global) : NULL;
}

static struct dwfind_error *list_globals(struct image *image, global_list *globals)
{
	struct debuginfo *info;
	TRY(image_debuginfo(image, &info));
	struct unit_span units = debuginfo_units(info);
	VECTOR_FOREACH(unit, &units) {
		Dwarf_Die root;
		struct walk walk = {.unit = unit, .visit = place_global, .globals = globals};
		AUTO_ERROR struct dwfind_error *error =
			unit_root_die(unit, &root) ?: walk_scope(&walk, NULL, &root, 0);
		TRY(take_if_fatal(&error));
	}
	return VECTOR_SORT_BY_KEY(globals, address);
}

static void destroy_globals(void *value)
{
	vector_release(value);
	free(value);
}

static struct dwfind_error *create_globals(struct image *image, void **value)
{
	TRY_ALLOC(*value = calloc(1, sizeof(global_list)));
	struct dwfind_error *error = list_globals(image, *value);
	if (error)
		destroy_globals(*value);
	return error;
}

static struct dwfind_error *describe(const struct unit *unit, Dwarf_Die *die, struct arena *arena,
				     struct dwfind_recorded_variable **described)
{
	struct dwfind_recorded_variable variable = {.name = dwarf_diename(die)};
	Dwarf_Die type;
	if (!die_follow(die, DW_AT_type, &type) || dwarf_aggregate_size(&type, &variable.size) != 0)
		variable.size = 0;
	TRY_ALLOC(variable.declaration = recorded_declaration(unit, die, arena));
	TRY_ALLOC(*described = arena_copy(arena, &variable, 1, sizeof(variable)));
	return NULL;
}

static struct dwfind_error *find_global(struct image *image, uint64_t address, struct arena *arena,
					struct dwfind_recorded_variable **variable)
{
	static const struct image_extra kind = {create_globals, destroy_globals};
	struct debuginfo *info;
	void *value;
	TRY(image_debuginfo(image, &info));
	TRY(image_extra(image, &kind, &value));
	const global_list *globals = value;
	size_t at = PARTITION_POINT(i, globals->count, globals->items[i].address < address);
	if (at == globals->count || globals->items[at].address != address)
		return NULL;
	Dwarf_Die die;
	TRY(debuginfo_die(info, globals->items[at].die, &die));
	return describe(debuginfo_unit_of(info, globals->items[at].die), &die, arena, variable);
}

struct dwfind_error *recorded_global(struct image *image, uint64_t address, struct arena *arena,
				     const struct dwfind_recorded_variable **variable)
{
	struct dwfind_recorded_variable *found = NULL;
	AUTO_ERROR struct dwfind_error *error = find_global(image, address, arena, &found);
	*variable = found;
	return take_if_fatal(&error);
}

/* The operation that adds to the function's frame base, where that is a register. Else 0. */
static unsigned base_register_operation(Dwarf_Die *function)
{
	Dwarf_Attribute base;
	Dwarf_Op *operations;
	size_t count;
	if (dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &base), &operations, &count) !=
		    0 ||
	    count == 0 || operations->atom < DW_OP_reg0 || operations->atom > DW_OP_reg31)
		return 0;
	return operations->atom - DW_OP_reg0 + DW_OP_breg0;
}

/* The first of its locations that is a slot of the frame, or what such a slot points to. */
static bool frame_offset(Dwarf_Die *function, Dwarf_Die *variable, int64_t *offset)
{
	Dwarf_Attribute location;
	if (!dwarf_attr(variable, DW_AT_location, &location))
		return false;
	unsigned from_base = base_register_operation(function);
	Dwarf_Addr base, start, end;
	Dwarf_Op *steps;
	size_t count;
	for (ptrdiff_t at = 0;
	     (at = dwarf_getlocations(&location, at, &base, &start, &end, &steps, &count)) > 0;) {
		bool is_plain = count == 1 || (count == 2 && steps[1].atom == DW_OP_deref);
		if (is_plain && (steps->atom == DW_OP_fbreg || steps->atom == from_base)) {
			*offset = (int64_t)steps->number;
			return true;
		}
	}
	return false;
}

static struct dwfind_error *add_local(struct walk *walk, Dwarf_Die *function, Dwarf_Die *die)
{
	struct dwfind_recorded_variable *variable;
	TRY(describe(walk->unit, die, walk->arena, &variable));
	variable->function = dwarf_diename(function);
	variable->has_frame_offset = frame_offset(&walk->outer, die, &variable->frame_offset);
	variable->has_tag_offset = die_unsigned(die, DW_AT_LLVM_TAG_OFFSET, &variable->tag_offset);
	*walk->link = variable;
	walk->link = &variable->next;
	return NULL;
}

struct dwfind_error *recorded_locals(struct function_ref function, struct arena *arena,
				     const struct dwfind_recorded_variable **variables)
{
	struct walk walk = {
		.unit = function.tree->unit, .visit = add_local, .arena = arena, .link = variables};
	const struct function_die *outer = function_outermost(function.tree, function.die);
	Dwarf_Die die;
	AUTO_ERROR struct dwfind_error *error =
		debuginfo_die(walk.unit->info, outer->id, &walk.outer)
			?: debuginfo_die(walk.unit->info, function.die->id, &die);
	return error ? take_if_fatal(&error) : walk_scope(&walk, &die, &die, 0);
}
