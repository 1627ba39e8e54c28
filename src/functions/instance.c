#include "functions/instance.h"

#include "base/symbol_spelling.h"
#include "dwarf/ranges.h"
#include "functions/start.h"

#include <dwarf.h>

static const struct symbol *symbol_at(const struct symbols *symbols, struct range range,
				      const char *name)
{
	struct symbol_span here = symbols_opening(symbols, range);
	VECTOR_FOREACH(symbol, &here)
		if (name && is_made_from(symbol->name, name))
			return symbol;
	return here.count > 0 ? &here.items[0] : NULL;
}

/* GCC gives the call of a function's split-off part the place of the function's declaration. */
static struct dwfind_error *is_part_inlined_back(struct function_ref function, bool *is_part)
{
	*is_part = false;
	const struct function_die *parent = function_parent(function.tree, function.die);
	struct identity own;
	TRY(function_identify(function.tree, function.die, &own));
	const struct function_die *die = function.die;
	if (!parent || die->call_line != own.decl_line || die->call_column != own.decl_column ||
	    unit_file(function.tree->unit, die->call_file) != own.file)
		return NULL;
	struct identity outer;
	TRY(function_identify(function.tree, parent, &outer));
	/* Functions that one macro defines share their place with the calls between them. */
	*is_part = own.last == outer.last ||
		   (own.decl_column != 0 && outer.decl_line != own.decl_line);
	return NULL;
}

static void enter_out_of_line(const struct symbols *symbols, const char *name,
			      struct instance *instance)
{
	struct range entered = {instance->entry, instance->entry};
	VECTOR_FOREACH(range, &instance->ranges)
		if (range->low == instance->entry)
			entered = *range;
	instance->symbol = symbol_at(symbols, entered, name);
	/* In Go, main.cold is a function's own name. */
	if (instance->tree->language == DW_LANG_Go)
		return;
	/* A part of the function, whose symbol may be stripped, can be listed first. */
	VECTOR_FOREACH(range, &instance->ranges) {
		const struct symbol *taken = instance->symbol;
		if (taken ? !is_continuation_symbol(taken->name)
			  : instance->entry_source == ENTRY_FROM_ENTRY_PC)
			break;
		const struct symbol *symbol = symbol_at(symbols, *range, name);
		if (symbol && !is_continuation_symbol(symbol->name)) {
			instance->symbol = symbol;
			instance->entry = range->low;
			instance->entry_source = ENTRY_FROM_SYMBOL;
		}
	}
	if (instance->symbol && is_continuation_symbol(instance->symbol->name))
		instance->kind = INSTANCE_CONTINUATION;
}

bool entry_pc_is_sound(const struct function_tree *tree, const struct function_die *die)
{
	/* GCC marks the entry of an inlined copy with an empty range, so the ends count too. */
	struct range_span ranges = function_ranges(tree, die);
	VECTOR_FOREACH(range, &ranges)
		if (die->is_inlined && range->low <= die->entry_pc && die->entry_pc <= range->high)
			return true;
	/* Where the first statement of an inlined copy left no code, its entry is in the host's. */
	const struct function_die *host = function_outermost(tree, die);
	return host->range_count > 0 ? function_holds(tree, host, die->entry_pc)
				     : range_is_live(debuginfo_image(tree->unit->info),
						     (struct range){die->entry_pc, die->entry_pc});
}

bool die_is_instance(const struct function_tree *tree, const struct function_die *die)
{
	return die->range_count > 0 ||
	       (die->is_inlined && die->has_entry_pc && entry_pc_is_sound(tree, die));
}

struct dwfind_error *instance_of_die(const struct symbols *symbols, struct function_ref function,
				     const char *name, struct instance *instance)
{
	const struct function_die *die = function.die;
	struct range_span ranges = function_ranges(function.tree, die);
	*instance = (struct instance){
		.kind = die->is_inlined ? INSTANCE_INLINED : INSTANCE_COPY,
		.tree = function.tree,
		.die = die,
		.ranges = ranges,
		.entry = die->entry_pc,
		.entry_source = ENTRY_FROM_ENTRY_PC,
	};
	if (ranges.count > 0 && !(die->has_entry_pc && entry_pc_is_sound(function.tree, die))) {
		instance->entry = ranges.items[0].low;
		instance->entry_source =
			ranges.count == 1 ? ENTRY_FROM_LOW_PC : ENTRY_FROM_FIRST_RANGE;
	}
	if (!die->is_inlined) {
		enter_out_of_line(symbols, name, instance);
		return NULL;
	}
	bool is_part;
	TRY(is_part_inlined_back(function, &is_part));
	if (is_part)
		instance->kind = INSTANCE_CONTINUATION;
	return NULL;
}

struct dwfind_error *instance_of_symbol(const struct symbols *symbols, const struct symbol *symbol,
					struct arena *arena, struct instance *instance)
{
	struct range *range;
	TRY_ALLOC(range = ARENA_NEW(arena, struct range, 1));
	*range = (struct range){symbol->address, symbol->address + symbol->size};
	struct symbol_span all = symbols_in_code(symbols);
	size_t next = PARTITION_POINT(i, all.count, all.items[i].address <= symbol->address);
	if (symbol->size == 0)
		range->high = next < all.count ? all.items[next].address : range->low + 1;
	*instance = (struct instance){
		.kind = INSTANCE_COPY,
		.ranges = {range, 1},
		.entry = symbol->address,
		.entry_source = ENTRY_FROM_SYMBOL,
		.symbol = symbol,
	};
	return NULL;
}
