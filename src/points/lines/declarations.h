/*
 * Under -gline-tables-only a function has no declaration line, which its other lines count from,
 * and one that inlines nothing has no DIE at all.
 */
#ifndef POINTS_LINES_DECLARATIONS_H
#define POINTS_LINES_DECLARATIONS_H

#include "points/paths/statement_sites.h"

/* Finds such declarations in the source. Where it cannot, it warns that the first row stands in. */
MUST_USE struct dwfind_error *find_declarations(struct site_set *set, struct lookup *lookup);

/* Appends the sites of the chosen lines in those copies that have no DIE. */
MUST_USE struct dwfind_error *sites_without_die(struct image *image,
						const struct definition *definition,
						struct line_choice choice, site_list *sites);

#endif
