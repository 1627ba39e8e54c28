/* Raw fetches that the kernel takes, but that may not read what their names promise. */
#ifndef PROBE_RAW_CAVEATS_H
#define PROBE_RAW_CAVEATS_H

#include "probe/value.h"

/* Why the register of results does not hold that of the frame's function; else NULL. */
const char *result_doubt(const struct site_scope *scope);
/* Sets `value->caveat` where there is one. */
MUST_USE struct dwfind_error *raw_add_caveat(const struct site_scope *scope,
					     const struct fetch *fetch, struct value *value);

#endif
