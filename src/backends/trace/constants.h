/* The names in a condition that are no variables. */
#ifndef BACKENDS_TRACE_CONSTANTS_H
#define BACKENDS_TRACE_CONSTANTS_H

#include "backends/trace/traced_probe.h"

/*
 * Seeks an enumerator or a variant in the types of the probe's values, then in the units of its
 * sites, and then takes an errno, true, false or NULL. `constant` is missing where it is none.
 */
MUST_USE struct dwfind_error *constant_by_name(const struct traced_probe *probe, const char *name,
					       struct dwfind_shown *constant);

#endif
