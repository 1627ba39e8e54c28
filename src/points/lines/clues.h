/* The clues to a source file that a definition or some sites give. */
#ifndef POINTS_LINES_CLUES_H
#define POINTS_LINES_CLUES_H

#include "points/lines/line_sites.h"
#include "source/clues.h"

/* Sites that all lie in one file, by line. */
struct site_span {
	const struct site *items;
	size_t count;
};

struct source_clues clues_of_definition(const struct definition *definition,
					const site_list *sites);
/* `sites` is not empty. */
MUST_USE struct dwfind_error *clues_of_file(struct site_span sites, struct source_clues *clues);

/* The sites from `start` on that share its file. */
struct site_span sites_of_one_file(const site_list *sites, size_t start);

#endif
