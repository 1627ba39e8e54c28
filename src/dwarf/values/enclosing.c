#include "dwarf/values/enclosing.h"

#include "base/limits.h"
#include "dwarf/dies.h"

/* A walk from the top of a unit down to `goal`. A DIE has no link to its parent. */
struct descent {
	Dwarf_Die goal;
	Dwarf_Die at;
	unsigned depth;
};

static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;
	for (unsigned links = 0; links < MAX_LINK_CHAIN; links++) {
		Dwarf_Die next;
		if (!die_origin(&die, &next) &&
		    !dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &attribute), &next))
			break;
		die = next;
	}
	return die;
}

static struct descent descent_to_declaration(Dwarf_Die die)
{
	struct descent descent = {.goal = declaration_of(die)};
	if (!dwarf_diecu(&descent.goal, &descent.at, NULL, NULL))
		descent.depth = MAX_DIE_DEPTH;
	return descent;
}

/* Moves to the child that holds the goal. False where the goal itself is next. */
static bool descend(struct descent *descent)
{
	Dwarf_Off goal = dwarf_dieoffset(&descent->goal);
	Dwarf_Die child, next;
	if (descent->depth++ >= MAX_DIE_DEPTH || dwarf_child(&descent->at, &child) != 0)
		return false;
	while (dwarf_siblingof(&child, &next) == 0 && dwarf_dieoffset(&next) <= goal)
		child = next;
	descent->at = child;
	return dwarf_dieoffset(&child) < goal;
}

void enclosing_path(Dwarf_Die die, struct text *path)
{
	for (struct descent descent = descent_to_declaration(die); descend(&descent);) {
		const char *name = dwarf_diename(&descent.at);
		if (name)
			text_printf(path, "%s%s::", name,
				    dwarf_tag(&descent.at) == DW_TAG_subprogram ? "()" : "");
	}
}

Dwarf_Die enclosing_die(Dwarf_Die die)
{
	for (struct descent descent = descent_to_declaration(die); descend(&descent);)
		die = descent.at;
	return die;
}

static bool has_variable(Dwarf_Die *parent, const char *name)
{
	Dwarf_Die child;
	for (int status = dwarf_child(parent, &child); status == 0;
	     status = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
		    compare_strings(dwarf_diename(&child), name) == 0)
			return !dwarf_hasattr(&child, DW_AT_declaration);
	}
	return false;
}

bool enclosing_function_has(Dwarf_Die function, const char *name)
{
	for (struct descent descent = descent_to_declaration(function); descend(&descent);) {
		int tag = dwarf_tag(&descent.at);
		if ((tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) &&
		    has_variable(&descent.at, name))
			return true;
	}
	return false;
}
