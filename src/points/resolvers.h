/* One way to the sites for each kind of point. sites_resolve() chooses, and finishes them all
 * alike. */
#ifndef POINTS_RESOLVERS_H
#define POINTS_RESOLVERS_H

#include "points/sites.h"

/* These read the definitions of `set->lookup`, of which there is at least one. */
MUST_USE struct dwfind_error *resolve_entries(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_exits(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_calls(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_offset(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_function_lines(struct site_set *set,
						     const struct point *point);

MUST_USE struct dwfind_error *resolve_file_lines(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_address(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_marker(struct site_set *set, const struct point *point);

#endif
