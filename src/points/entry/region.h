/*
 * The instructions of one inlined copy, among those of the function around it.
 *
 * Compilers move plain instructions freely, but keep branches and calls in their order. So control
 * stays inside a copy until it passes a branch or call of the caller's.
 */
#ifndef POINTS_ENTRY_REGION_H
#define POINTS_ENTRY_REGION_H

#include "functions/function_graph.h"

enum node_flag {
	NODE_HELD = 1 << 0, /* In the copy's ranges, and no jump, no padding and not on line 0. */
	NODE_OWN = 1 << 1,  /* Running it proves that the copy was called. */
	NODE_FOREIGN = 1 << 2,	 /* The caller's. */
	NODE_ENTRY_ROW = 1 << 3, /* The compiler says that a call starts here. */
	NODE_INSIDE = 1 << 4,	 /* Control can arrive here inside the copy, */
	NODE_OUTSIDE = 1 << 5,	 /* from outside it, */
	NODE_FIRST = 1 << 6,	 /* or without having been in it at all. */
	NODE_START = 1 << 7,	 /* See starts.h. */
	NODE_SEEN = 1 << 8,	 /* By the latest walk. */
};

struct region {
	const struct flow_graph *graph;
	const struct node_rows *rows;
	uint16_t *flags;
	node_list held;
	node_list own;
	node_list walk;	  /* The nodes that the latest walk has met. It has room for all. */
	bool has_control; /* It holds a branch or a call. */
	bool has_entry_row;
};

#define AUTO_REGION CLEANUP(region_release)

/* Flags the nodes as held or foreign. Release `region` even on failure. */
MUST_USE struct dwfind_error *region_init(struct region *region, const struct function_graph *graph,
					  struct range_span ranges);
/*
 * Flags the copy's own nodes, and how control arrives at each node. GCC leaves a plain instruction
 * in the copy's ranges wherever it moves it, so with `is_from_gcc` only better evidence counts.
 */
MUST_USE struct dwfind_error *region_trace(struct region *region, const node_list *entry_rows,
					   bool is_from_gcc);
void region_release(struct region *region);

static inline bool region_has(const struct region *region, uint32_t node, unsigned flags)
{
	return (region->flags[node] & flags) != 0;
}

static inline bool region_is_control(const struct region *region, uint32_t node)
{
	return is_branch_or_call(&region->graph->nodes.items[node]);
}

/* Whether control can leave a node while it is inside the copy, and while it is outside. */
bool region_leaves_inside(const struct region *region, uint32_t node);
bool region_leaves_outside(const struct region *region, uint32_t node);

/* Which edges a walk follows. With none of these, it follows all, forwards. */
enum way {
	WAY_BACKWARDS = 1 << 0,
	WAY_INSIDE = 1 << 1,
	WAY_NO_BACK_EDGES = 1 << 2,
};

/* Fills `walk` with the nodes that can be reached from `node`: itself only by a loop. */
void region_walk(struct region *region, uint32_t node, unsigned ways);
/* Whether the latest walk met a node with one of these flags. */
bool region_walk_met(const struct region *region, unsigned flags);
/* For other walks. A node is added only once; iterate by index to see those added meanwhile. */
void region_walk_reset(struct region *region);
void region_walk_add(struct region *region, uint32_t node);

#endif
