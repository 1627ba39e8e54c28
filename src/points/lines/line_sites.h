/* Where each line of a function or a file can be probed. */
#ifndef POINTS_LINES_LINE_SITES_H
#define POINTS_LINES_LINE_SITES_H

#include "points/paths/statement_sites.h"

#define EVERY_LINE ((struct line_choice){{0, UINT32_MAX}, 0})

/* By file, line and address. Several copies of a line may have a site at one address. */
void line_sites_sort(site_list *sites);

/* Appends the sites of some lines of a function, and leaves them unsorted. */
MUST_USE struct dwfind_error *definition_sites_between(struct site_set *set,
						       const struct definition *definition,
						       struct line_choice choice, site_list *sites);
/* All the lines of a function, from its declaration line on, in the file that declares it. */
MUST_USE struct dwfind_error *
definition_line_sites(struct site_set *set, const struct definition *definition, site_list *sites);

/*
 * The chosen lines of each file that matches `pattern`. Fails with NOT_FOUND,
 * naming the nearest, where no unit lists such a file. A file with no code there adds nothing.
 * The sites point into `set->file_lookup`, which each call replaces.
 */
MUST_USE struct dwfind_error *file_line_sites(struct site_set *set, const char *pattern,
					      struct line_choice choice, site_list *sites);

#endif
