/* Where the switches of an x86-64 function lead. On other machines their cases stay orphans. */
#ifndef POINTS_FLOW_JUMP_TABLES_H
#define POINTS_FLOW_JUMP_TABLES_H

#include "points/flow/flow_graph.h"

/* Appends an edge for each case. Of the graph's nodes it needs only the addresses and flows. */
MUST_USE struct dwfind_error *jump_table_edges(const struct image *image,
					       const struct flow_graph *graph, edge_list *edges);

#endif
