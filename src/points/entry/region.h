/*
 * The instructions of one inlined copy, among those of the function around it.
 *
 * Compilers move plain instructions freely, but keep branches and calls, the anchors, in their
 * order. So control stays inside a copy until it meets an anchor of the caller's, or goes round
 * one of the caller's loops.
 */
#ifndef POINTS_ENTRY_REGION_H
#define POINTS_ENTRY_REGION_H

#include "functions/function_graph.h"

enum mark {
	MARK_HELD = 1 << 0,	    /* In the copy's ranges, and neither padding nor on line 0. */
	MARK_OWN = 1 << 1,	    /* Running it proves that the copy was called. */
	MARK_FOREIGN = 1 << 2,	    /* The caller's. */
	MARK_START = 1 << 3,	    /* The compiler says that a call starts here. */
	MARK_INSIDE = 1 << 4,	    /* Control can arrive here inside the copy, */
	MARK_OUTSIDE = 1 << 5,	    /* from outside it, */
	MARK_FIRST = 1 << 6,	    /* or without having been in it at all. */
	MARK_CALLERS_LOOP = 1 << 7, /* The head of a loop that has code of the caller's. */
	MARK_GATE = 1 << 8,
	MARK_SEEN = 1 << 9, /* By the latest walk. */
};

struct region {
	const struct flow_graph *graph;
	const struct node_rows *rows;
	uint16_t *marks;
	node_list held;
	node_list own;
	node_list walk; /* The nodes that the latest walk has met. It has room for all. */
	bool has_anchor;
	bool has_start;
};

#define AUTO_REGION CLEANUP(region_release)

/*
 * `starts` are the compiler's entry markers. With `trusts_only_anchors`, a plain instruction is
 * no evidence where there is better. Release `region` even on failure.
 */
MUST_USE struct dwfind_error *region_init(struct region *region, const struct function_graph *graph,
					  struct range_span ranges, const node_list *starts,
					  bool trusts_only_anchors);
void region_release(struct region *region);

static inline bool region_has(const struct region *region, uint32_t node, unsigned marks)
{
	return (region->marks[node] & marks) != 0;
}

/* Whether an edge starts the next round of one of the caller's loops. */
bool region_repeats_caller(const struct region *region, uint32_t from, uint32_t to);
/* Whether control can take an edge while it is inside the copy, and while it is outside. */
bool region_edge_is_inside(const struct region *region, uint32_t from, uint32_t to);
bool region_edge_is_outside(const struct region *region, uint32_t from, uint32_t to);

/* Which edges a walk follows. With none of these, it follows all, forwards. */
enum way {
	WAY_BACKWARDS = 1 << 0,
	WAY_INSIDE = 1 << 1,
	WAY_ONE_ROUND = 1 << 2, /* None that closes a loop. */
	WAY_TO_GATES = 1 << 3,	/* None that leaves a gate. */
};

/* Fills `walk` with the nodes that can be reached from `node`: itself only by a loop. */
void region_walk(struct region *region, uint32_t node, unsigned ways);
/* For other walks. A node is added only once; iterate by index to see those added meanwhile. */
void region_walk_reset(struct region *region);
void region_walk_add(struct region *region, uint32_t node);

#endif
