#include "values/scope.h"

#include "base/limits.h"
#include "base/map.h"
#include "dwarf/dies.h"
#include "dwarf/ranges.h"
#include "types/dwarf_types.h"

#include <dwarf.h>

/* GCC may name neither a pack nor its parameters. No identifier is spelt so, so none is hidden. */
static const char unnamed_pack[] = "pack...";

/* Only a constant or a static address holds in every copy of a function. */
static bool holds_for_every_copy(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	if (dwarf_hasattr(die, DW_AT_const_value))
		return true;
	if (dwarf_tag(die) != DW_TAG_variable ||
	    dwarf_formblock(dwarf_attr(die, DW_AT_location, &attribute), &block) != 0 ||
	    block.length == 0)
		return false;
	uint8_t first = block.data[0];
	uint8_t last = block.data[block.length - 1];
	return first == DW_OP_addr || first == DW_OP_addrx || first == DW_OP_GNU_addr_index ||
	       (first != DW_OP_fbreg &&
		(last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address));
}

static Dwarf_Die inherited_holder(Dwarf_Die die)
{
	for (unsigned links = 0; links < MAX_LINK_CHAIN; links++) {
		if (holds_for_every_copy(&die))
			return die;
		if (!die_origin(&die, &die))
			break;
	}
	return (Dwarf_Die){0};
}

struct variable variable_from(Dwarf_Die die)
{
	/* Go lists results among the parameters, and marks them. */
	Dwarf_Attribute attribute;
	bool is_result = false;
	dwarf_formflag(dwarf_attr_integrate(&die, DW_AT_variable_parameter, &attribute),
		       &is_result);
	/* Go calls a variable that lives on the heap "&x", and locates a pointer to it. */
	const char *name = dwarf_diename(&die);
	bool is_indirect = name && name[0] == '&' && type_of(&die).kind == DWFIND_TYPE_POINTER;
	return (struct variable){
		.name = is_indirect ? name + 1 : name,
		.die = die,
		.holder = dwarf_hasattr(&die, DW_AT_location) ? die : inherited_holder(die),
		.is_parameter = dwarf_tag(&die) == DW_TAG_formal_parameter && !is_result,
		.is_indirect = is_indirect};
}

struct type variable_type(const struct variable *variable)
{
	if (variable->declared)
		return variable->declared->type;
	Dwarf_Die die = variable->die;
	struct type type = type_of(&die);
	return variable->is_indirect ? type_target(&type) : type;
}

struct local_walk {
	const struct frame *frame;
	variable_list *variables;
	bool in_origin;
};

static struct dwfind_error *add_local(struct local_walk *walk, Dwarf_Die die,
				      const struct variable *place)
{
	struct variable variable = variable_from(die);
	if (!variable.name || !*variable.name)
		variable.name = place->name;
	variable.block = place->block;
	variable.depth = place->depth;
	variable.is_outside = place->is_outside;
	variable.is_global = dwarf_hasattr_integrate(&die, DW_AT_declaration);
	if (walk->in_origin)
		variable.holder = inherited_holder(die);
	return VECTOR_PUSH(walk->variables, variable);
}

static bool has_ranges(Dwarf_Die *block)
{
	return dwarf_hasattr(block, DW_AT_ranges) || dwarf_hasattr(block, DW_AT_low_pc);
}

static struct dwfind_error *find_outside(const struct frame *frame, Dwarf_Die *block,
					 bool *is_outside)
{
	AUTO_VECTOR range_list ranges = {0};
	const char *damage;
	TRY(die_written_ranges(frame->tree->unit, block, &ranges, &damage));
	*is_outside = !ranges_hold((struct range_span){ranges.items, ranges.count}, frame->address);
	return NULL;
}

/* A block whose children are being walked, and what its variables have in common. */
struct open_block {
	Dwarf_Die parent;
	Dwarf_Die child;
	struct variable place;
};

static struct dwfind_error *enter_block(const struct local_walk *walk, struct open_block *block)
{
	block->place.depth++;
	if (dwarf_tag(&block->parent) == DW_TAG_GNU_formal_parameter_pack) {
		block->place.name = dwarf_diename(&block->parent) ?: unnamed_pack;
	} else if (walk->in_origin) {
		block->place.is_outside = true;
	} else if (has_ranges(&block->parent)) {
		block->place.block = block->parent;
		TRY(find_outside(walk->frame, &block->parent, &block->place.is_outside));
	}
	return NULL;
}

/* It keeps its own stack, since a block left out would leave an outer namesake in view. */
static struct dwfind_error *walk_blocks(struct local_walk *walk, Dwarf_Die function)
{
	AUTO_VECTOR VECTOR(struct open_block) open = {0};
	TRY(VECTOR_PUSH(&open, (struct open_block){.parent = function}));
	while (open.count) {
		struct open_block *block = &open.items[open.count - 1];
		if (!next_child(&block->parent, &block->child)) {
			open.count--;
			continue;
		}
		int tag = dwarf_tag(&block->child);
		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
			TRY(add_local(walk, block->child, &block->place));
		} else if (tag == DW_TAG_lexical_block || tag == DW_TAG_GNU_formal_parameter_pack) {
			struct open_block inner = {.parent = block->child, .place = block->place};
			TRY(enter_block(walk, &inner));
			TRY(VECTOR_PUSH(&open, inner));
		}
	}
	return NULL;
}

/* Puts each variable of the copy in the place of its origin, which keeps the source's order. */
static struct dwfind_error *merge_copy(variable_list *variables, size_t first,
				       const variable_list *own)
{
	AUTO_MAP struct map origins = {0};
	TRY(VECTOR_RESERVE(variables, own->count));
	for (size_t i = first; i < variables->count; i++)
		TRY(map_put(&origins, (uintptr_t)variables->items[i].die.addr,
			    &variables->items[i]));
	VECTOR_FOREACH(variable, own) {
		struct variable *slot = NULL;
		Dwarf_Die die = variable->die;
		for (unsigned links = 0; !slot && links < MAX_LINK_CHAIN && die_origin(&die, &die);
		     links++)
			slot = map_get(&origins, (uintptr_t)die.addr);
		/* GCC may describe one variable in several blocks of a copy. */
		const char *name = variable->name || !slot ? variable->name : slot->name;
		if (!slot || slot->die.addr != die.addr)
			slot = &variables->items[variables->count++];
		*slot = *variable;
		slot->name = name;
	}
	return NULL;
}

static void drop_unnamed(variable_list *variables)
{
	size_t kept = 0;
	VECTOR_FOREACH(variable, variables)
		if (variable->name)
			variables->items[kept++] = *variable;
	variables->count = kept;
}

struct dwfind_error *scope_locals(const struct frame *frame, variable_list *variables)
{
	Dwarf_Die function = frame->function_die;
	Dwarf_Die origin;
	size_t first = variables->count;
	struct local_walk walk = {frame, variables, true};
	if (die_origin(&function, &origin))
		TRY(walk_blocks(&walk, origin));

	AUTO_VECTOR variable_list own = {0};
	walk = (struct local_walk){frame, &own, false};
	TRY(walk_blocks(&walk, function));
	TRY(merge_copy(variables, first, &own));
	drop_unnamed(variables);
	return NULL;
}

static bool is_nearer(const struct variable *a, const struct variable *b)
{
	if (a->is_outside != b->is_outside)
		return b->is_outside;
	if (a->depth != b->depth && !a->is_outside)
		return a->depth > b->depth;
	return a->holder.addr && !b->holder.addr;
}

const struct variable *scope_find(const variable_list *variables, const char *name)
{
	const struct variable *best = NULL;
	VECTOR_FOREACH(variable, variables) {
		if (strcmp(variable->name, name) == 0 && (!best || is_nearer(variable, best)))
			best = variable;
	}
	return best;
}

struct top_level_walk {
	top_level_visitor *visit;
	void *data;
	struct map imported;
};

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH bounds it. */
static struct dwfind_error *walk_top_level(struct top_level_walk *walk, Dwarf_Die *parent,
					   unsigned depth)
{
	Dwarf_Die child, unit;
	if (depth == MAX_DIE_DEPTH || dwarf_child(parent, &child) != 0)
		return NULL;
	do {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_namespace) {
			TRY(walk_top_level(walk, &child, depth + 1));
		} else if (tag != DW_TAG_imported_unit) {
			TRY(walk->visit(walk->data, &child));
		} else if (die_follow(&child, DW_AT_import, &unit) &&
			   !map_get(&walk->imported, (uintptr_t)unit.addr)) {
			TRY(map_put(&walk->imported, (uintptr_t)unit.addr, unit.addr));
			TRY(walk_top_level(walk, &unit, depth + 1));
		}
	} while (dwarf_siblingof(&child, &child) == 0);
	return NULL;
}

struct dwfind_error *scope_walk_top_level(Dwarf_Die inside, top_level_visitor *visit, void *data)
{
	Dwarf_Die root;
	if (!dwarf_diecu(&inside, &root, NULL, NULL))
		return NULL;
	struct top_level_walk walk = {.visit = visit, .data = data};
	struct dwfind_error *error = walk_top_level(&walk, &root, 0);
	map_release(&walk.imported);
	return error;
}

struct global_search {
	const char *name;
	variable_list *variables;
};

static struct dwfind_error *add_global(void *data, Dwarf_Die *die)
{
	const struct global_search *search = data;
	const char *name = dwarf_tag(die) == DW_TAG_variable ? dwarf_diename(die) : NULL;
	if (!name || (search->name && strcmp(name, search->name) != 0))
		return NULL;
	struct variable variable = variable_from(*die);
	variable.is_global = true;
	return VECTOR_PUSH(search->variables, variable);
}

struct dwfind_error *scope_globals(Dwarf_Die inside, const char *name, variable_list *variables)
{
	struct global_search search = {name, variables};
	return scope_walk_top_level(inside, add_global, &search);
}

const char *variable_symbol_name(const struct variable *variable)
{
	Dwarf_Die die = variable->die;
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
	return name ? name : variable->name;
}

bool variable_is_external(const struct variable *variable)
{
	Dwarf_Die die = variable->die;
	return dwarf_hasattr_integrate(&die, DW_AT_external);
}
