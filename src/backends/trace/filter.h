/*
 * As much of a site's conditions as a filter of tracefs can say. It only saves work: it passes
 * every hit that counts, and each hit is tested again.
 */
#ifndef BACKENDS_TRACE_FILTER_H
#define BACKENDS_TRACE_FILTER_H

#include "backends/trace/traced_probe.h"

/* NULL where all hits are needed. The site must have its fields. */
const char *site_filter(const struct traced_site *site, struct arena *arena);

#endif
