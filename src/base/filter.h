/* perf's FILTER grammar: globs, joined by ! & | and parentheses, which bind in that order. */
#ifndef BASE_FILTER_H
#define BASE_FILTER_H

#include "base/arena.h"

#include <stdbool.h>

struct filter;

/* Fails with USAGE, pointing at the place. */
MUST_USE struct dwfind_error *filter_parse(const char *text, struct arena *arena,
					   const struct filter **filter);
/* A NULL filter passes every name. Safe on any thread. */
bool filter_passes(const struct filter *filter, const char *name);
/* For "GROUP:EVENT". A glob with a colon is matched with the whole, any other with the event. */
bool filter_passes_qualified(const struct filter *filter, const char *name);

#endif
