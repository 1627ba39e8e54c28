/* Reaching a global variable from a probe, wherever the image is loaded. */
#ifndef PROBE_GLOBALS_H
#define PROBE_GLOBALS_H

#include "probe/value.h"

/* Each of these may set `value->missing`. */

/* Gives the value the object of a variable that the unit only declares. */
MUST_USE struct dwfind_error *global_by_symbol(const struct site_scope *scope,
					       const struct variable *variable,
					       struct value *value);
/* Judges a kprobe's @SYMBOL, which may also get a caveat. */
MUST_USE struct dwfind_error *global_check_symbol(const struct site_scope *scope,
						  const struct fetch *fetch, struct value *value);

#endif
