/* Reaching a global variable from a probe, wherever the image is loaded. */
#ifndef PROBE_GLOBALS_H
#define PROBE_GLOBALS_H

#include "probe/value.h"

/* Each of these may set `value->missing`. */

/* The address of a variable that the unit only declares. */
MUST_USE struct dwfind_error *global_by_symbol(const struct site_scope *scope,
					       const struct variable *variable,
					       struct term *address, struct value *value);
/* Appends a fetch that reads at a link address, which may lie in `variable`. */
MUST_USE struct dwfind_error *global_write_load(const struct site_scope *scope,
						const struct variable *variable, uint64_t address,
						struct text *fetch, struct value *value);

/* Judges a kprobe's @SYMBOL, which may also get a caveat. */
MUST_USE struct dwfind_error *global_check_symbol(const struct site_scope *scope,
						  const struct fetch *fetch, struct value *value);

/* Whether the image always runs at its link addresses. */
bool image_has_fixed_addresses(const struct image *image);

#endif
