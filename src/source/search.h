/* Finding the source that a program was built from. */
#ifndef SOURCE_SEARCH_H
#define SOURCE_SEARCH_H

#include "source/clues.h"
#include "source/source_text.h"

/*
 * Looks under --source-map, under -s, at the recorded path and on debuginfod, and takes the first
 * file that fits the clues. Where none fits, it takes the first that exists, with a warning. Fails
 * with MISSING_FILE, naming the paths tried. The image owns the result.
 */
MUST_USE struct dwfind_error *source_find(struct image *image, const struct source_clues *clues,
					  struct source_text **source);
/* The same, in silence, and from any thread. Gives NULL where no file fits. */
MUST_USE struct dwfind_error *source_find_fitting(struct image *image,
						  const struct source_clues *clues,
						  struct source_text **source);

#endif
