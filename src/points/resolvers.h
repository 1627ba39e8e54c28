/* One way to the sites for each kind of point. sites_resolve() chooses, and tidies up after. */
#ifndef POINTS_RESOLVERS_H
#define POINTS_RESOLVERS_H

#include "points/sites.h"

/* These three read the definitions of `set->lookup`, of which there is at least one. */
MUST_USE struct dwfind_error *resolve_entries(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_offset(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_function_lines(struct site_set *set,
						     const struct point *point);

MUST_USE struct dwfind_error *resolve_file_lines(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_address(struct site_set *set, const struct point *point);
MUST_USE struct dwfind_error *resolve_marker(struct site_set *set, const struct point *point);

/* Adds a site at `site.address`, with its symbol, offsets, function and callers worked out. */
MUST_USE struct dwfind_error *site_set_add(struct site_set *set, struct site site,
					   struct site **added);
/* Skips an instance as a whole. */
MUST_USE struct dwfind_error *site_set_omit(struct site_set *set, struct omission omission);
MUST_USE struct dwfind_error *site_set_line(struct site_set *set, struct site *site);

#endif
