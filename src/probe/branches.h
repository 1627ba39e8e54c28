/* Which hits of a branch site count. */
#ifndef PROBE_BRANCHES_H
#define PROBE_BRANCHES_H

#include "points/site.h"
#include "values/term.h"

/* A tree that is 1 where the branch goes the site's way, and else 0. NULL where that is unknown. */
MUST_USE struct dwfind_error *branch_condition(struct image *image, const struct term_maker *maker,
					       const struct site *site,
					       const struct dwfind_term **truth);

#endif
