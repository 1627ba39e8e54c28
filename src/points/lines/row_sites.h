/* The sites of lines by the line table alone, for code whose source is absent or not understood. */
#ifndef POINTS_LINES_ROW_SITES_H
#define POINTS_LINES_ROW_SITES_H

#include "points/paths/statement_sites.h"

/* Appends those of the rows at which a line starts. It reorders and overwrites the rows. */
MUST_USE struct dwfind_error *rows_to_sites(owned_row_list *rows, site_list *sites);

/* Appends the sites of the chosen lines that `verdicts` leaves open, and records them there. */
MUST_USE struct dwfind_error *host_row_sites(const struct host *host, struct line_choice choice,
					     struct line_verdicts *verdicts, site_list *sites);

#endif
