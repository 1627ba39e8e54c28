/* The flow graph of a function that the debuginfo describes, with the line rows of its nodes. */
#ifndef FUNCTIONS_FUNCTION_GRAPH_H
#define FUNCTIONS_FUNCTION_GRAPH_H

#include "code/flow_graph.h"
#include "dwarf/function_tree.h"
#include "dwarf/lines.h"

struct node_rows {
	const struct line_row *row; /* The one in force, or NULL. */
	uint32_t count;		    /* Of those at this very address, which end with `row`. */
};

struct function_graph {
	struct flow_graph flow;
	struct node_rows *rows; /* By node. */
};

/*
 * The graph of an out-of-line function, read on first use and owned by the image. It is NULL
 * where the file lacks the code, or the code cannot be decoded. Safe on any thread.
 */
MUST_USE struct dwfind_error *function_graph(const struct function_tree *tree,
					     const struct function_die *die,
					     const struct function_graph **graph);

#endif
