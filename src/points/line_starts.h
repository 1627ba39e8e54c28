/*
 * clang, and GCC without optimisation, give a statement row each time that the code comes back to
 * a line. Control flow tells the rows at which the line is reached from those that resume it.
 */
#ifndef POINTS_LINE_STARTS_H
#define POINTS_LINE_STARTS_H

#include "points/flow_graph.h"

enum row_role {
	ROW_RESUMES, /* Each way to it has passed another row of the line. */
	ROW_STARTS,
	ROW_MAY_RESUME, /* It starts the line on some ways, and resumes it on others. */
};

/* Gives each of a line's rows a role; at least one starts it. A row's node may be NO_INDEX. */
MUST_USE struct dwfind_error *line_row_roles(const struct flow_graph *graph, uint32_t line,
					     const node_list *rows, enum row_role *roles);

#endif
