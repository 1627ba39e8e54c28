/* The clues to a source file that a definition or some sites give, and the text they lead to. */
#ifndef POINTS_CLUES_H
#define POINTS_CLUES_H

#include "points/site.h"
#include "source/extent.h"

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

/* Whether its source, if that is found, tells which statements a condition governs. */
bool lines_need_source(const struct source_file *file);

/* Gives NULL where it is not found, or does not fit. */
MUST_USE struct dwfind_error *definition_source(struct image *image,
						const struct definition *definition,
						struct source_text **source);

/* Its source and, in C or C++, its body. Either may be NULL. */
MUST_USE struct dwfind_error *definition_text(struct image *image,
					      const struct definition *definition,
					      struct function_text *text);

#endif
