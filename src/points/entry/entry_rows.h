/*
 * GCC gives each entry of an inlined copy a statement row at the function's own name: an entry row.
 * Where it duplicates code it duplicates the row, but DW_AT_entry_pc names only one.
 */
#ifndef POINTS_ENTRY_ENTRY_ROWS_H
#define POINTS_ENTRY_ENTRY_ROWS_H

#include "points/entry/hosts.h"

/* Fills `rows` with those in one host, each with the copy that it starts. */
MUST_USE struct dwfind_error *host_entry_rows(const struct host *host, owned_row_list *rows);

#endif
