/* The namespaces, types and functions around a declaration. */
#ifndef DWARF_VALUES_ENCLOSING_H
#define DWARF_VALUES_ENCLOSING_H

#include "base/text.h"

#include <elfutils/libdw.h>

/* Appends what stands before the name of `die` in the source, such as "depot::Bin::". */
void enclosing_path(Dwarf_Die die, struct text *path);

/* The DIE directly around the declaration of `die`, or `die` itself at the top of a unit. */
Dwarf_Die enclosing_die(Dwarf_Die die);

/* Whether a function or block around the declaration of `function` has a variable of this name. */
bool enclosing_function_has(Dwarf_Die function, const char *name);

#endif
