/* A kernel's return probe can save arguments at the entry, and give them at the return as $argN. */
#ifndef PROBE_SAVED_ARGUMENTS_H
#define PROBE_SAVED_ARGUMENTS_H

#include "values/term.h"

/* A parameter's tree at the entry, in terms of $argN. LOSS_RETURNED where that cannot say it. */
const struct dwfind_term *term_as_saved(const struct term_maker *maker,
					const struct dwfind_term *at_entry);

#endif
