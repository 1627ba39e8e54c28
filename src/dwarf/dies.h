/* Small steps from one libdw DIE to another, and to its attributes. */
#ifndef DWARF_DIES_H
#define DWARF_DIES_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

/* Moves to the next child of `parent`. Start with a zeroed `child`. */
static inline bool next_child(Dwarf_Die *parent, Dwarf_Die *child)
{
	return (child->addr ? dwarf_siblingof(child, child) : dwarf_child(parent, child)) == 0;
}

static inline bool next_child_tagged(Dwarf_Die *parent, int tag, Dwarf_Die *child)
{
	while (next_child(parent, child))
		if (dwarf_tag(child) == tag)
			return true;
	return false;
}

static inline bool next_parameter(Dwarf_Die *function, Dwarf_Die *parameter)
{
	return next_child_tagged(function, DW_TAG_formal_parameter, parameter);
}

static inline bool die_origin(Dwarf_Die *die, Dwarf_Die *origin)
{
	Dwarf_Attribute attribute;
	return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), origin) !=
	       NULL;
}

/* The DIE that an attribute of `die`, or of its origin, refers to. */
static inline bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result)
{
	Dwarf_Attribute storage;
	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &storage), result) != NULL;
}

/* The DIE's own attribute, as a number. Leaves `number` alone where it has none. */
static inline bool die_unsigned(Dwarf_Die *die, unsigned attribute, uint64_t *number)
{
	Dwarf_Attribute storage;
	return dwarf_formudata(dwarf_attr(die, attribute, &storage), number) == 0;
}

#endif
