/* Where a function's switches lead, on x86 and aarch64. Elsewhere their cases stay orphans. */
#ifndef CODE_JUMP_TABLES_H
#define CODE_JUMP_TABLES_H

#include "code/flow_graph.h"

/* Appends an edge for each case of the indirect jumps that have no successor yet. */
MUST_USE struct dwfind_error *jump_table_edges(const struct flow_graph *graph, edge_list *edges);

#endif
