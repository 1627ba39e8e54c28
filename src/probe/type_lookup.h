/* The types that a site's own unit lacks or only declares, and those that the user names. */
#ifndef PROBE_TYPE_LOOKUP_H
#define PROBE_TYPE_LOOKUP_H

#include "probe/value.h"
#include "values/languages/container.h"

/* Replaces a declaration by its definition, unless there is none or the units disagree. */
MUST_USE struct dwfind_error *type_complete(struct value_source *source, struct type *record);
/* Completes records for type_member() and its kin. */
struct type_completer type_completer_of(struct value_source *source);
struct inspector inspector_at(const struct site_scope *scope);

/* Looks in the site's own unit first, and then in all. Refuses `value` where none is clear. */
MUST_USE struct dwfind_error *type_by_name(const struct site_scope *scope,
					   const struct type_spelling *spelling, struct type *type,
					   struct value *value);

#endif
