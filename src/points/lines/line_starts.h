/*
 * One line can have many statement rows: GCC gives one to each statement of a macro, and others
 * give one each time that the code comes back to the line. Control flow tells the rows at which
 * the line is reached from those that resume it.
 */
#ifndef POINTS_LINES_LINE_STARTS_H
#define POINTS_LINES_LINE_STARTS_H

#include "functions/function_graph.h"

enum row_role {
	ROW_RESUMES, /* Each way to it has passed another row of the line. */
	ROW_STARTS,
	ROW_MAY_RESUME, /* It starts the line on some ways, and resumes it on others. */
};

/* The rows that one copy of a function has for one line. */
struct line_rows {
	uint32_t file;
	uint32_t line;
	uint32_t decl_line;	/* The function's. */
	bool are_per_statement; /* See marks_statements(). */
	bool are_unmarked;	/* Go's tables have a row wherever code comes back to the line. */
	node_list nodes;	/* NO_INDEX for a row at no instruction. */
};

/* Gives each row a role. At least one starts the line. */
MUST_USE struct dwfind_error *line_row_roles(const struct function_graph *graph,
					     const struct line_rows *rows, enum row_role *roles);

#endif
