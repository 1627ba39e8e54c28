/* What a user must know of a site: that it is shared, unsafe, or not what it seems. */
#ifndef POINTS_CAUTIONS_H
#define POINTS_CAUTIONS_H

#include "points/site.h"

/* Adds the notes and the caveats of a described site. A return probe in Go fails with REFUSED. */
MUST_USE struct dwfind_error *site_add_cautions(struct site_set *set, struct site *site);

#endif
