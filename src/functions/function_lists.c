#include "functions/function_lists.h"

#include "dwarf/unit_part.h"
#include "functions/bodies.h"

/* A function that was folded into another has no code, but may have left rows there. */
static bool is_definition(const struct function_die *die)
{
	return die->is_abstract || die->range_count > 0 ||
	       (!die->is_declaration && die->name &&
		(!die->is_external || die->has_named_parameter));
}

static int by_line(const void *left, const void *right)
{
	const struct declared_function *a = left, *b = right;
	return a->line != b->line ? ORDER(a->line, b->line) : ORDER(a->die, b->die);
}

static struct dwfind_error *list_definitions(const struct unit *unit, void *zeroed)
{
	declared_function_list *definitions = zeroed;
	const struct function_tree *tree;
	TRY(unit_functions(unit, &tree));
	VECTOR_FOREACH(die, &tree->functions) {
		bool is_described_here =
			die->is_inlined && debuginfo_unit_of(unit->info, die->link) == unit;
		if (!is_definition(die) || is_described_here)
			continue;
		struct identity identity = {.name = die->name, .decl_line = die->decl_line};
		if (identity.decl_line == 0)
			TRY(function_identify(tree, die, &identity));
		if (!is_body_name(identity.name))
			TRY(VECTOR_PUSH(definitions,
					(struct declared_function){identity.decl_line, die}));
	}
	VECTOR_SORT(definitions, by_line);
	return NULL;
}

struct dwfind_error *unit_definitions(const struct unit *unit,
				      const declared_function_list **definitions)
{
	static const struct unit_part_reader reader = {UNIT_DEFINITIONS, sizeof(**definitions),
						       list_definitions, vector_release};
	void *value;
	TRY(unit_part(unit, &reader, &value));
	*definitions = value;
	return NULL;
}

static struct dwfind_error *list_noreturn_names(const struct unit *unit, void *zeroed)
{
	function_name_list *names = zeroed;
	const struct function_tree *tree;
	TRY(unit_functions(unit, &tree));
	VECTOR_FOREACH(die, &tree->functions)
		if (die->is_noreturn && die->name)
			TRY(VECTOR_PUSH(names, die->linkage_name ?: die->name));
	return NULL;
}

struct dwfind_error *unit_noreturn_names(const struct unit *unit, const function_name_list **names)
{
	static const struct unit_part_reader reader = {UNIT_NORETURN_NAMES, sizeof(**names),
						       list_noreturn_names, vector_release};
	void *value;
	TRY(unit_part(unit, &reader, &value));
	*names = value;
	return NULL;
}
