/* Where a function ends in its source, which DWARF does not record. */
#ifndef POINTS_SOURCE_EXTENT_H
#define POINTS_SOURCE_EXTENT_H

#include "points/source/clues.h"
#include "points/source/source_text.h"

/*
 * The line of the closing brace of the function that `clues` describe. For one that a macro makes,
 * it is the later of the macro's end and the body that follows it. Where the text shows no end, it
 * is the last line that has code.
 */
uint32_t function_end_line(const struct source_text *source, const struct source_clues *clues);

#endif
