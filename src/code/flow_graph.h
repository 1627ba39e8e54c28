/* Which instruction of a function can follow which, and how the function is left. */
#ifndef CODE_FLOW_GRAPH_H
#define CODE_FLOW_GRAPH_H

#include "code/reader.h"

#define NO_NODE UINT32_MAX

enum {
	/* Several times the largest interpreter loop. A larger function goes without a graph. */
	MOST_CODE_BYTES = 256 * 1024,
	MOST_EDGES = 4 * MOST_CODE_BYTES,
};

/* How control leaves the function at a node. A branch leaves only where it is taken. */
enum flow_exit {
	EXIT_NONE,
	EXIT_RETURN,
	EXIT_RETURN_THUNK,
	EXIT_TAIL_CALL,
	EXIT_INDIRECT_TAIL_CALL,
	/* An indirect jump that may stay inside, or a jump into the middle of other code. */
	EXIT_UNKNOWN,
	/* The caller does not go on after these. */
	EXIT_NO_RETURN_CALL,
	EXIT_TRAP, /* Also code that runs off its end, which the compiler took for unreachable. */
};

struct flow_node {
	uint64_t address;
	uint64_t target; /* Of a direct jump, branch or call; else 0, as for an import. */
	/* In reverse postorder: only an edge that closes a loop leads to no higher rank. */
	uint32_t rank;
	uint32_t taken; /* Where a jump or a taken branch leads inside the function, or NO_NODE. */
	uint8_t size;
	uint8_t table_slots; /* The most that lead here from one jump table, up to 255. */
	/*
	 * Whatever is conditional is a branch, and a direct jump out of the function is a call. For
	 * a kernel, see code/kernel_edges.h: a branch that is patched or faults has no known
	 * condition.
	 */
	enum flow flow : 8;
	enum flow_exit exit : 8;
	/* With the next, it tells whether flow_instruction() is worth its time. */
	enum operation operation : 8;
	enum condition_code condition : 8;
	bool falls_through : 1; /* To the next node. */
	bool is_padding : 1;	/* It never runs, and has no edges. */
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
	struct image *image;
	VECTOR(struct flow_node) nodes; /* By address. */
	struct adjacency successors;
	struct adjacency predecessors;
	uint32_t entry;
	struct flow_analyses *analyses; /* See code/dominators.h. */
};

/* A function's code, as debuginfo or a symbol gives it. */
struct function_code {
	struct range_span ranges;
	uint64_t entry;
	/* The symbols of callees that are declared never to return. */
	struct {
		const char *const *items;
		size_t count;
	} never_return;
};

#define AUTO_FLOW_GRAPH CLEANUP(flow_graph_release)

/* Fills `graph`, which starts zeroed. It stays so where the code is missing or undecodable. */
MUST_USE struct dwfind_error *flow_graph_read(struct image *image, const struct function_code *code,
					      struct flow_graph *graph);
/* The same for a function that only its symbol describes. */
MUST_USE struct dwfind_error *
flow_graph_read_symbol(struct image *image, const struct symbol *symbol, struct flow_graph *graph);
void flow_graph_release(struct flow_graph *graph);

/* Decodes the node again, with its operands. Safe on any thread. */
MUST_USE static inline struct dwfind_error *
flow_instruction(const struct flow_graph *graph, uint32_t node, struct instruction *instruction)
{
	return code_read_at(graph->image, graph->nodes.items[node].address, instruction);
}

/* The number of nodes below `address`. */
uint32_t flow_nodes_before(const struct flow_graph *graph, uint64_t address);
/* NO_NODE where no instruction starts there. */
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
static inline bool is_branch_or_call(const struct flow_node *node)
{
	return node->flow == FLOW_BRANCH || node->flow == FLOW_CALL ||
	       node->flow == FLOW_INDIRECT_JUMP;
}

/* Whether the caller may go on after the function is left here. */
static inline bool flow_returns_at(const struct flow_node *node)
{
	return node->exit != EXIT_NONE && node->exit < EXIT_NO_RETURN_CALL;
}

static inline bool flow_closes_loop(const struct flow_graph *graph, uint32_t from, uint32_t to)
{
	return graph->nodes.items[to].rank <= graph->nodes.items[from].rank;
}

#endif
