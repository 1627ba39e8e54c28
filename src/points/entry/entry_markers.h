/*
 * GCC marks each entry of an inlined copy with a statement row at the function's own name.
 * Where it duplicates code it duplicates the marker, but DW_AT_entry_pc names only one.
 */
#ifndef POINTS_ENTRY_ENTRY_MARKERS_H
#define POINTS_ENTRY_ENTRY_MARKERS_H

#include "points/entry/hosts.h"

/* Fills `markers` with those in one host, each with the copy that it starts. */
MUST_USE struct dwfind_error *host_entry_markers(const struct host *host, owned_row_list *markers);

#endif
