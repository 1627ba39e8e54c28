/*
 * The statement rows of each instance of a function. Addresses cannot tell whose a row is: GCC
 * puts a caller's statements inside an inlined copy's ranges, and the copy's own outside them.
 * So a row goes by its line to a function, and only then by its address to a copy.
 */
#ifndef POINTS_FUNCTION_ROWS_H
#define POINTS_FUNCTION_ROWS_H

#include "points/statements.h"

/*
 * Appends the rows of `definition` for the lines from `first` to `last`. Those of one out-of-line
 * function come together, in the line table's order. A unit that cannot be read gets a warning.
 */
MUST_USE struct dwfind_error *definition_statements(const struct lookup *lookup,
						    const struct definition *definition,
						    uint32_t first, uint32_t last,
						    statement_list *statements);

#endif
