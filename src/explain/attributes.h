/* A DIE's attributes, in words. */
#ifndef EXPLAIN_ATTRIBUTES_H
#define EXPLAIN_ATTRIBUTES_H

#include "dwarf/debuginfo.h"

#include <dwfind/die.h>

/* `die` is in `unit`. A value that cannot be decoded says so, and is no failure. */
MUST_USE struct dwfind_error *describe_attributes(const struct unit *unit, Dwarf_Die *die,
						  struct arena *arena,
						  const struct dwfind_attribute **first);

#endif
