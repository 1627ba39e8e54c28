/* Dominators, post-dominators and loops. Each is made on first use, and owned by its graph. */
#ifndef CODE_DOMINATORS_H
#define CODE_DOMINATORS_H

#include "code/flow_graph.h"

enum dominance {
	/* A is on every way from the entry to B. An orphan counts as following the entry. */
	DOMINATORS,
	/* A is on every way from B to an exit, or into a loop with no end. */
	POST_DOMINATORS,
	/* The same, leaving aside the ways that never return, such as a failed assertion's. */
	POST_DOMINATORS_OF_RETURNS,
	DOMINANCE_COUNT,
};

/* A dominator tree is an array of these, by node. */
struct dominator {
	uint32_t immediate; /* NO_NODE for a root, and for a node that is on no such way. */
	uint32_t first;	    /* Its number in preorder, or 0 if it is on no such way. */
	uint32_t size;	    /* Of its subtree. */
};

/* A node's place among the loops. Loops that share a header are one. */
struct loop_place {
	uint32_t header; /* Of its innermost loop, or NO_NODE. A header is in its own loop. */
	uint32_t outer;	 /* For a header, that of the loop around its own; else NO_NODE. */
};

/* All are safe on any thread. */
MUST_USE struct dwfind_error *flow_dominators(const struct flow_graph *graph, enum dominance kind,
					      const struct dominator **tree);
MUST_USE struct dwfind_error *flow_loops(const struct flow_graph *graph,
					 const struct loop_place **loops);
/* Whether each run of `first` is followed by one of `second`, and nothing else leads to that. */
MUST_USE struct dwfind_error *flow_run_in_pairs(const struct flow_graph *graph, uint32_t first,
						uint32_t second, bool *result);

/* A node dominates itself. */
static inline bool dominates(const struct dominator *tree, uint32_t a, uint32_t b)
{
	return a == b || tree[b].first - tree[a].first < tree[a].size;
}

static inline bool loop_holds(const struct loop_place *loops, uint32_t header, uint32_t node)
{
	uint32_t around = loops[node].header;
	while (around != NO_NODE && around != header)
		around = loops[around].outer;
	return around != NO_NODE;
}

/* For the graph's own use. */
struct flow_analyses {
	void *_Atomic trees[DOMINANCE_COUNT];
	void *_Atomic loops;
};

#endif
