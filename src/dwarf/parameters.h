/* The parameters that a function DIE lists. */
#ifndef DWARF_PARAMETERS_H
#define DWARF_PARAMETERS_H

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

#endif
