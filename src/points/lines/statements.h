/* Of the rows that one copy of a function has for a line, those at which the line starts. */
#ifndef POINTS_LINES_STATEMENTS_H
#define POINTS_LINES_STATEMENTS_H

#include "dwarf/lines.h"
#include "points/lines/line_sites.h"

/* A statement row, and the copy of a function that it belongs to. */
struct statement {
	const struct line_row *row;
	const struct source_file *file;
	const struct function_tree *tree;
	const struct function_die *die; /* NULL in code that has no DIE. */
	const struct instance *instance;
};

typedef VECTOR(struct statement) statement_list;

/* Optimising GCC marks the start of each statement. Others mark each return to a line too. */
bool marks_statements(const struct function_tree *tree);

/* Appends the sites that the statements give. It reorders and overwrites them. */
MUST_USE struct dwfind_error *statements_to_sites(statement_list *statements, site_list *sites);
/* The same. Unless `checks_markers`, no code is decoded to choose among markers. */
MUST_USE struct dwfind_error *statements_to_sites_checking(statement_list *statements,
							   bool checks_markers, site_list *sites);

#endif
