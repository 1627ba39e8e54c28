/* Which global variable a name means. */
#ifndef PROBE_GLOBAL_NAMES_H
#define PROBE_GLOBAL_NAMES_H

#include "probe/value.h"

/*
 * Searches the site's own unit and then, with `everywhere`, the rest. `name` may have scopes, as in
 * depot::level or ::level. None found has no name. May set `value->missing`.
 */
MUST_USE struct dwfind_error *global_by_name(const struct site_scope *scope, const char *name,
					     bool everywhere, struct variable *global,
					     struct value *value);

/* `name` in the scope that declares `die`, from the outermost on: ::depot::level. */
MUST_USE struct dwfind_error *global_full_name(const struct site_scope *scope, Dwarf_Die die,
					       const char *name, const char **full);

/* Appends the globals of the site's unit, and of the unit that its function was written in. */
MUST_USE struct dwfind_error *globals_in_scope(const struct site_scope *scope, const char *name,
					       variable_list *globals);

#endif
