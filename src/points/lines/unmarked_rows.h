/*
 * Go's own tables do not mark statements. They also give lines to the moves that put values where
 * the code after a join expects them, though those run on only one of the ways to it.
 */
#ifndef POINTS_LINES_UNMARKED_ROWS_H
#define POINTS_LINES_UNMARKED_ROWS_H

#include "points/lines/line_starts.h"

/* Moves each row past such code. One that has nothing else gets NO_INDEX, unless all are so. */
void pass_moves_before_joins(const struct function_graph *graph, struct line_rows *rows);

#endif
