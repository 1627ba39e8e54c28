/* Where each line of a function or a file can be probed. */
#ifndef POINTS_LINES_LINE_SITES_H
#define POINTS_LINES_LINE_SITES_H

#include "find/lookup.h"

struct line_site {
	const struct source_file *file;
	uint32_t line;
	uint64_t address;
	uint16_t view;
	const struct function_tree *tree; /* With `die`, NULL in code that has no DIE. */
	const struct function_die *die;	  /* The function, or inlined copy, whose line it is. */
	const struct instance *instance;  /* NULL for the lines of a file. */
	bool is_entry; /* The declaration line stands for the function's entries. */
	/* As in struct entry. */
	bool is_early;
	const char *chosen_by;
	const char *doubt;
};

/* By file, line and address, with no address twice for one line. */
typedef VECTOR(struct line_site) line_site_list;

/* Both are included. */
struct line_bounds {
	uint32_t first;
	uint32_t last;
};

void line_sites_sort(line_site_list *sites);

/* Appends the sites of some lines of a function, and leaves them unsorted. */
MUST_USE struct dwfind_error *definition_sites_between(const struct lookup *lookup,
						       const struct definition *definition,
						       struct line_bounds bounds,
						       line_site_list *sites);
/* All the lines of a function, from its declaration line on, in the file that declares it. */
MUST_USE struct dwfind_error *definition_line_sites(const struct lookup *lookup,
						    const struct definition *definition,
						    line_site_list *sites);

/*
 * The lines from `first` to `last` of each file that matches `pattern`. Fails with NOT_FOUND,
 * naming the nearest, where no unit lists such a file. A file with no code there adds nothing.
 */
MUST_USE struct dwfind_error *file_line_sites(struct image *image, const char *pattern,
					      uint32_t first, uint32_t last, line_site_list *sites);

#endif
