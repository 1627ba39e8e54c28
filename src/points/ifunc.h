/* The functions among which an IFUNC's resolver chooses. */
#ifndef POINTS_IFUNC_H
#define POINTS_IFUNC_H

#include "base/text.h"
#include "find/lookup.h"

/* Appends a sentence that names them, or that says why it cannot. */
MUST_USE struct dwfind_error *ifunc_describe_candidates(struct image *image,
							const struct instance *resolver,
							struct text *sentence);

#endif
