/* From a probe point to its sites. Every action reads these, so no two can disagree. */
#ifndef POINTS_SITES_H
#define POINTS_SITES_H

#include "points/query/grammar.h"
#include "points/site.h"

/*
 * Fails where there is no site, and warns of what the user must know. On failure `set` still holds
 * the decisions made, so release it either way. `options` may be NULL.
 */
MUST_USE struct dwfind_error *sites_resolve(struct dwfind_target *target, const struct point *point,
					    const struct dwfind_site_options *options,
					    struct site_set *set);

#endif
