/* DWARF as a source of types. Only code that has DIEs anyway needs this. */
#ifndef TYPES_DWARF_TYPES_H
#define TYPES_DWARF_TYPES_H

#include "types/types.h"

#include <elfutils/libdw.h>

/* The type that `die` has or, for a function, returns. */
struct type type_of(Dwarf_Die *die);
/* The type that `die` is. */
struct type type_from(Dwarf_Die die);

/* The DIE of a member, or of a type with its typedefs. It has no `addr` for another format. */
Dwarf_Die handle_die(struct type_handle handle);
/* The DIE of a type without them. */
Dwarf_Die type_die(const struct type *type);

/* As type_name(). */
void dwarf_type_name(const struct type *type, struct text *name);

/* Appends the name of the type that `die` has. */
static inline void type_name_of(Dwarf_Die *die, struct text *name)
{
	struct type type = type_of(die);
	type_name(&type, name);
}

#endif
