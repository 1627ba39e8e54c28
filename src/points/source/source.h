/* Finding the source that a program was built from. */
#ifndef POINTS_SOURCE_SOURCE_H
#define POINTS_SOURCE_SOURCE_H

#include "points/source/clues.h"
#include "points/source/source_text.h"

/*
 * Looks under --source-map, under -s, at the recorded path and on debuginfod, and takes the first
 * file that fits the clues. Where none fits, it takes the first that exists, with a warning. Fails
 * with MISSING_FILE, naming the paths tried. The image owns the result.
 */
MUST_USE struct dwfind_error *source_find(struct image *image, const struct source_clues *clues,
					  struct source_text **source);

#endif
