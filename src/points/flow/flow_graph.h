/* Which instruction of a function can follow which. */
#ifndef POINTS_FLOW_FLOW_GRAPH_H
#define POINTS_FLOW_FLOW_GRAPH_H

#include "arch/instructions.h"
#include "dwarf/function_tree.h"
#include "dwarf/lines.h"

enum {
	/* Several times the largest interpreter loop. A larger function goes without a graph. */
	MOST_CODE_BYTES = 256 * 1024,
	MOST_EDGES = 4 * MOST_CODE_BYTES,
};

struct flow_node {
	uint64_t address;
	const struct line_row *row; /* The one in force, or NULL. */
	/* In reverse postorder: only an edge that closes a loop leads to no higher rank. */
	uint32_t rank;
	uint16_t row_count; /* Of those at this very address, which end with `row`. */
	/* Whatever is conditional is a branch, and a jump out of the function is a call. */
	enum flow flow : 8;
	bool is_padding : 1; /* It never runs, and has no edges. */
	/* Entered in a way that the code does not show: by a computed jump, a fault, a patch. */
	bool is_orphan : 1;
};

struct edge {
	uint32_t from;
	uint32_t to;
};

typedef VECTOR(struct edge) edge_list;
typedef VECTOR(uint32_t) node_list;

struct node_span {
	const uint32_t *items;
	size_t count;
};

/* The neighbours of node N are `nodes` from `starts[N]` up to `starts[N + 1]`. */
struct adjacency {
	uint32_t *starts;
	uint32_t *nodes;
};

struct flow_graph {
	VECTOR(struct flow_node) nodes; /* By address. */
	struct adjacency successors;
	struct adjacency predecessors;
	uint32_t entry;
};

/* Fills `graph`, which starts zeroed. Fails with REFUSED where the code cannot be decoded. */
MUST_USE struct dwfind_error *flow_graph_read(const struct function_tree *tree,
					      const struct function_die *die,
					      struct flow_graph *graph);
void flow_graph_release(struct flow_graph *graph);
/*
 * The graph of an out-of-line function, read on first use and owned by the image. It is NULL
 * where the file lacks the code, or the code cannot be decoded. Safe on any thread.
 */
MUST_USE struct dwfind_error *function_flow_graph(const struct function_tree *tree,
						  const struct function_die *die,
						  const struct flow_graph **graph);

/* The number of nodes below `address`. */
uint32_t flow_nodes_before(const struct flow_graph *graph, uint64_t address);
/* NO_INDEX where no instruction starts there. */
uint32_t flow_node_at(const struct flow_graph *graph, uint64_t address);
bool flow_heads_loop(const struct flow_graph *graph, uint32_t node);

static inline struct node_span neighbours(const struct adjacency *adjacency, uint32_t node)
{
	const uint32_t *start = &adjacency->starts[node];
	return (struct node_span){adjacency->nodes + start[0], start[1] - start[0]};
}

/* Both declare `other`, a pointer to each neighbour of `node` in turn. */
#define FOREACH_SUCCESSOR(other, graph, node) FOREACH_NEIGHBOUR(other, &(graph)->successors, node)
#define FOREACH_PREDECESSOR(other, graph, node)                                                    \
	FOREACH_NEIGHBOUR(other, &(graph)->predecessors, node)
#define FOREACH_NEIGHBOUR(other, adjacency, node)                                                  \
	for (const uint32_t *other = (adjacency)->nodes + (adjacency)->starts[node];               \
	     other < (adjacency)->nodes + (adjacency)->starts[(node) + 1]; other++)

/* Compilers keep these in their order, and never run one on speculation. */
static inline bool is_anchor(const struct flow_node *node)
{
	return node->flow == FLOW_BRANCH || node->flow == FLOW_CALL ||
	       node->flow == FLOW_INDIRECT_JUMP;
}

static inline bool flow_closes_loop(const struct flow_graph *graph, uint32_t from, uint32_t to)
{
	return graph->nodes.items[to].rank <= graph->nodes.items[from].rank;
}

#endif
