/* perf's ;PATTERN: the lines whose whole text matches a glob, with white space ignored. */
#ifndef POINTS_LINES_PATTERN_H
#define POINTS_LINES_PATTERN_H

#include "points/lines/line_sites.h"

/*
 * Keeps those of `sites` whose line matches. They are the lines of `definition`, or of whole files
 * where that is NULL. Fails with MISSING_FILE where a source is not found.
 */
MUST_USE struct dwfind_error *pattern_keep_sites(struct image *image,
						 const struct definition *definition,
						 const char *pattern, site_list *sites);

#endif
