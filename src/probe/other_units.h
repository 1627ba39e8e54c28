/* Types and globals that a site's own unit does not define. */
#ifndef PROBE_OTHER_UNITS_H
#define PROBE_OTHER_UNITS_H

#include "probe/value.h"

/* Replaces a declaration by its definition, unless there is none or the units disagree. */
MUST_USE struct dwfind_error *other_units_complete(struct value_source *source,
						   struct type *record);
/* As type_member(), with the definitions that other units have. */
MUST_USE struct dwfind_error *other_units_member(struct value_source *source,
						 const struct type *record, const char *name,
						 struct member *member);
/* Appends the variables of this name at the top of any unit. */
MUST_USE struct dwfind_error *other_units_globals(struct value_source *source, const char *name,
						  variable_list *globals);

#endif
