/* What a user must know of a site at a function's entry: that it is shared, or not what it seems.
 */
#ifndef POINTS_CAUTIONS_H
#define POINTS_CAUTIONS_H

#include "points/sites.h"

/* Adds the notes for the entry of an instance, and warns where a probe there would mislead. */
MUST_USE struct dwfind_error *site_add_cautions(struct site_set *set, struct site *site,
						const struct definition *definition);

/* Warns where a return probe would never fire or endanger the program. Go's fail with REFUSED. */
MUST_USE struct dwfind_error *return_probe_check(struct site_set *set, struct site *site,
						 const struct definition *definition);

#endif
