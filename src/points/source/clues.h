/* What debuginfo says of a piece of source: enough to tell the right file, and a function in it. */
#ifndef POINTS_SOURCE_CLUES_H
#define POINTS_SOURCE_CLUES_H

#include "points/lines/line_sites.h"

struct source_clues {
	const struct source_file *file;
	/* The word that declares a function in the file, such as "fill" for depot::Bin::fill<int>.
	 */
	const char *word;
	size_t word_length; /* 0 where no function, or none with a name in the source, is known. */
	uint32_t decl_line;
	uint32_t last_code_line;
};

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
