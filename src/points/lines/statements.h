/* Of the rows that one copy of a function has for a line, those at which the line starts. */
#ifndef POINTS_LINES_STATEMENTS_H
#define POINTS_LINES_STATEMENTS_H

#include "points/lines/line_sites.h"

/* Appends the sites that the statements give. It reorders and overwrites them. */
MUST_USE struct dwfind_error *statements_to_sites(owned_row_list *statements, site_list *sites);

#endif
