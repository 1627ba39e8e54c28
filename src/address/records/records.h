/* What the readers of <dwfind/records.h> share. Damage leaves a result empty, and is no failure. */
#ifndef ADDRESS_RECORDS_RECORDS_H
#define ADDRESS_RECORDS_RECORDS_H

#include "functions/identity.h"

#include <dwfind/records.h>

/* `place` has its numbers, and gets the path of the unit's file. NULL without memory. */
const struct dwfind_recorded_place *recorded_place(const struct unit *unit, uint32_t file_index,
						   struct dwfind_recorded_place place,
						   struct arena *arena);
/* Where a DIE, or its origin, is declared. `near` is the unit that it was reached from. */
const struct dwfind_recorded_place *recorded_declaration(const struct unit *near, Dwarf_Die *die,
							 struct arena *arena);

/* The variable that starts at `address`. The first call reads every unit. */
MUST_USE struct dwfind_error *recorded_global(struct image *image, uint64_t address,
					      struct arena *arena,
					      const struct dwfind_recorded_variable **variable);
/* The parameters and locals of a function, and of those inlined into it, in file order. */
MUST_USE struct dwfind_error *recorded_locals(struct function_ref function, struct arena *arena,
					      const struct dwfind_recorded_variable **variables);

#endif
