/* The flow graph of a function that the debuginfo describes, with the line rows of its nodes. */
#ifndef FUNCTIONS_FUNCTION_GRAPH_H
#define FUNCTIONS_FUNCTION_GRAPH_H

#include "code/flow_graph.h"
#include "dwarf/lines.h"
#include "functions/identity.h"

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

/* For code that has only a symbol: its graph with its cold part. `graph` is as flow_graph_read()
 * has it. */
MUST_USE struct dwfind_error *symbol_graph_read(struct image *image, const struct symbol *symbol,
						struct flow_graph *graph);

/* The view in which the instruction itself runs, after all the rows at its address. */
static inline uint16_t node_last_view(const struct function_graph *graph, uint32_t node)
{
	return graph->rows[node].count > 0 ? graph->rows[node].row->view : 0;
}

/* The copy inlined directly into `die` that holds `address`, or NULL. */
const struct function_die *function_child_holding(const struct function_tree *tree,
						  const struct function_die *die, uint64_t address);
/* The line of `copy` on which a node stands, by its row or by an inlined call. 0 for none. */
uint32_t node_line_in(const struct function_graph *graph, uint32_t node, struct function_ref copy,
		      const struct source_file *file);

#endif
