/*
 * The statement rows of each instance of a function. Addresses cannot tell whose a row is: GCC
 * puts a caller's statements inside an inlined copy's ranges, and the copy's own outside them.
 * So a row goes by its line to a function, and only then by its address to a copy.
 */
#ifndef POINTS_LINES_FUNCTION_ROWS_H
#define POINTS_LINES_FUNCTION_ROWS_H

#include "points/entry/hosts.h"
#include "points/lines/statements.h"

/* Appends the rows that some lines of the function have in one host, in the line table's order. */
MUST_USE struct dwfind_error *host_statements(const struct host *host, struct line_bounds bounds,
					      statement_list *statements);

#endif
