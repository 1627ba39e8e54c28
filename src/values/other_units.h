/* Looking for a name beyond the unit at hand. */
#ifndef VALUES_OTHER_UNITS_H
#define VALUES_OTHER_UNITS_H

#include "values/scope.h"

typedef struct dwfind_error *unit_visitor(void *data, Dwarf_Die root);

/* Visits the units that may have a DIE of this name. One that cannot be read costs only itself. */
MUST_USE struct dwfind_error *other_units_visit(struct image *image, const char *name,
						unit_visitor *visit, void *data);
/* Appends the variables of this name at the top of any unit. */
MUST_USE struct dwfind_error *other_units_globals(struct image *image, const char *name,
						  variable_list *globals);

#endif
