/* The parameters that a function DIE lists, and their origins. */
#ifndef DWARF_VALUES_PARAMETERS_H
#define DWARF_VALUES_PARAMETERS_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

/* Moves to the next parameter of `function`. Start with a zeroed `parameter`. */
static inline bool next_parameter(Dwarf_Die *function, Dwarf_Die *parameter)
{
	int status = parameter->addr ? dwarf_siblingof(parameter, parameter)
				     : dwarf_child(function, parameter);
	while (status == 0 && dwarf_tag(parameter) != DW_TAG_formal_parameter)
		status = dwarf_siblingof(parameter, parameter);
	return status == 0;
}

static inline bool die_origin(Dwarf_Die *die, Dwarf_Die *origin)
{
	Dwarf_Attribute attribute;
	return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), origin) !=
	       NULL;
}

#endif
