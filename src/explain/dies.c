/* The trees of DIEs that bear a name. */
#include "dwarf/dies.h"
#include "base/limits.h"
#include "dwarf/names.h"
#include "explain/attributes.h"
#include "explain/related_dies.h"
#include "points/query/grammar.h"
#include "target/target.h"

#include <dwarf.h>

struct die_trees {
	struct dwfind_dies shown; /* First, so that a pointer to it is one to the whole. */
	struct arena arena;
};

static struct dwfind_error *decode(const struct unit *unit, Dwarf_Die *die, struct arena *arena,
				   struct dwfind_die *shown)
{
	shown->offset = dwarf_dieoffset(die);
	shown->name = dwarf_diename(die);
	TRY_ALLOC(shown->tag = arena_strdup(arena, tag_name((unsigned)dwarf_tag(die)).text));
	return describe_attributes(unit, die, arena, &shown->attributes);
}

static struct dwfind_error *decode_parameters(const struct unit *unit, Dwarf_Die *function,
					      struct arena *arena, struct dwfind_die *shown)
{
	const struct dwfind_die **end = &shown->parameters;
	for (Dwarf_Die die = {0}; next_parameter(function, &die);) {
		struct dwfind_die *parameter;
		TRY_ALLOC(parameter = ARENA_NEW(arena, struct dwfind_die, 1));
		*parameter = (struct dwfind_die){.part = shown->part,
						 .inside = shown->name,
						 .unit = shown->unit,
						 .producer = shown->producer};
		TRY(decode(unit, &die, arena, parameter));
		*end = parameter;
		end = &parameter->next;
	}
	return NULL;
}

static const char *link_of(Dwarf_Die *die)
{
	if (dwarf_hasattr(die, DW_AT_call_origin))
		return "DW_AT_call_origin";
	return dwarf_hasattr(die, DW_AT_abstract_origin) ? "DW_AT_abstract_origin"
							 : "DW_AT_specification";
}

static struct dwfind_error *describe(struct debuginfo *info, const struct related_die *related,
				     struct arena *arena, struct dwfind_die *shown)
{
	const struct unit *unit = debuginfo_unit_of(info, related->id);
	const struct unit_facts *facts;
	const struct function_tree *tree;
	TRY(unit_facts(unit, &facts));
	TRY(unit_functions(unit, &tree));
	shown->part = unit->in_alt ? "dwz" : facts->dwo_name ? "dwo" : "main";
	shown->unit = facts->name ?: facts->dwo_name;
	shown->producer = facts->producer ?: tree->producer;
	const struct function_die *around = function_tree_find(tree, related->inside);
	if (around)
		TRY(function_display_name(tree, around, arena, &shown->inside));

	Dwarf_Die die;
	TRY(debuginfo_die(info, related->id, &die));
	shown->link = link_of(&die);
	TRY(decode(unit, &die, arena, shown));
	return decode_parameters(unit, &die, arena, shown);
}

static bool chain_ends(const related_list *related, const struct related_die *die)
{
	for (int length = 0; die && length < MAX_LINK_CHAIN; length++)
		die = related_die_find(related, die->link);
	return die == NULL;
}

/* From the last, so that each list of linked DIEs ends up in file order. */
static void link_all(const related_list *related, struct dwfind_die *dies)
{
	for (size_t i = related->count; i-- > 0;) {
		const struct related_die *found = related_die_find(related, related->items[i].link);
		struct dwfind_die *target = found ? &dies[found - related->items] : NULL;
		if (!target || !chain_ends(related, found)) {
			dies[i].link = NULL;
			continue;
		}

		dies[i].linked_to = target;
		dies[i].next = target->linked_from;
		target->linked_from = &dies[i];
	}
}

static struct dwfind_error *build_trees(const struct lookup *lookup, const related_list *related,
					struct die_trees *trees)
{
	const struct debug_file *file;
	if (debuginfo_lack_of_dwarf(lookup->info))
		return error_copy(debuginfo_lack_of_dwarf(lookup->info));
	TRY(image_debug_file(lookup->image, DEBUG_LOCATIONS, &file));
	struct dwfind_die *dies;
	const struct dwfind_die **items;
	TRY_ALLOC(dies = ARENA_NEW(&trees->arena, struct dwfind_die, related->count));
	TRY_ALLOC(items = ARENA_NEW(&trees->arena, const struct dwfind_die *, related->count));
	for (size_t i = 0; i < related->count; i++) {
		TRY(describe(lookup->info, &related->items[i], &trees->arena, &dies[i]));
		dies[i].index = i;
		items[i] = &dies[i];
	}
	link_all(related, dies);
	trees->shown = (struct dwfind_dies){items, related->count};
	return NULL;
}

static struct dwfind_error *no_dies(const struct lookup *lookup, const struct point *point)
{
	if (lookup->missing)
		return error_copy(lookup->missing);
	if (lookup->definitions.count == 0)
		return lookup_failure(lookup, point->function, point->file);
	return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
				       "no DIE of %s bears the name '%s', though a symbol does",
				       image_path(lookup->image), point->function),
			     REMEDY(EXPLAIN, point->function));
}

static struct dwfind_error *find_in_target(struct dwfind_target *target, const char *function,
					   struct die_trees *trees)
{
	struct point point;
	TRY(point_parse(target, function, &trees->arena, &point));
	if (point.kind != POINT_ENTRY)
		return error_new(DWFIND_ERROR_USAGE, "'%s' is not of the form FUNC or FUNC@FILE",
				 function);
	AUTO_LOOKUP struct lookup lookup = {0};
	AUTO_VECTOR related_list related = {0};
	TRY(lookup_in_target(target, point.function, point.file, &lookup));
	TRY(find_related_dies(&lookup, &related));
	if (related.count == 0)
		return no_dies(&lookup, &point);
	lookup_warn(&lookup);
	return build_trees(&lookup, &related, trees);
}

struct dwfind_error *dwfind_find_dies(struct dwfind_target *target, const char *function,
				      struct dwfind_dies **dies)
{
	struct die_trees *trees;
	TRY_ALLOC(trees = calloc(1, sizeof(*trees)));
	struct dwfind_error *error = find_in_target(target, function, trees);
	if (error)
		dwfind_dies_free(&trees->shown);
	else
		*dies = &trees->shown;
	return error;
}

void dwfind_dies_free(struct dwfind_dies *dies)
{
	struct die_trees *trees = (struct die_trees *)dies;
	if (trees)
		arena_release(&trees->arena);
	free(trees);
}
