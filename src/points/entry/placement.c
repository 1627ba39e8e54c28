#include "points/entry/placement.h"

#include "code/dominators.h"
#include "points/entry/starts.h"

static enum flow flow_of(const struct region *region, uint32_t node)
{
	return region->graph->nodes.items[node].flow;
}

static struct dwfind_error *take(struct placement placement, placement_list *placements)
{
	VECTOR_FOREACH(taken, placements)
		if (taken->node == placement.node)
			return NULL;
	return VECTOR_PUSH(placements, placement);
}

/* The earlier the site, the likelier that the parameters are still to be had. */
static uint32_t first_in_block(const struct region *region, uint32_t start)
{
	const struct flow_graph *graph = region->graph;
	uint32_t first = start;
	for (uint32_t node = start;; node--) {
		struct node_span sources = neighbours(&graph->predecessors, node);
		if (region_has(region, node, NODE_HELD))
			first = node;
		if (sources.count != 1 || sources.items[0] + 1 != node ||
		    flow_of(region, node - 1) != FLOW_PLAIN ||
		    region_has(region, node - 1, NODE_OWN))
			return first;
	}
}

static struct dwfind_error *take_start(const struct region *region, uint32_t start,
				       enum placement_doubt doubt, placement_list *placements)
{
	if (region_has(region, start, NODE_ENTRY_ROW))
		return take((struct placement){start, PLACED_AT_ENTRY_ROW, doubt}, placements);
	return take((struct placement){first_in_block(region, start), PLACED_FIRST, doubt},
		    placements);
}

/* Whether one call can pass an earlier start before it. */
static bool follows_start(struct region *region, uint32_t start)
{
	region_walk(region, start, WAY_BACKWARDS | WAY_INSIDE | WAY_NO_BACK_EDGES);
	return region_walk_met(region, NODE_START);
}

static bool is_in_own_loop(struct region *region, uint32_t start)
{
	region_walk(region, start, WAY_INSIDE);
	return region_has(region, start, NODE_SEEN);
}

/* A join can take the place of the starts before it, if it post-dominates them. */
static struct dwfind_error *replace_earlier(struct region *region, uint32_t join,
					    placement_list *placements, bool *is_replaced)
{
	const struct dominator *after;
	TRY(flow_dominators(region->graph, POST_DOMINATORS, &after));
	region_walk(region, join, WAY_BACKWARDS | WAY_INSIDE | WAY_NO_BACK_EDGES);
	*is_replaced = false;
	VECTOR_FOREACH(node, &region->walk)
		if (region_has(region, *node, NODE_START) && !dominates(after, join, *node))
			return NULL;
	region_walk(region, join, WAY_BACKWARDS | WAY_NO_BACK_EDGES);
	size_t kept = 0;
	VECTOR_FOREACH(placement, placements)
		if (!region_has(region, placement->node, NODE_SEEN) ||
		    !dominates(after, join, placement->node))
			placements->items[kept++] = *placement;
	placements->count = kept;
	*is_replaced = true;
	return NULL;
}

/* The last instructions of the ways that come to a start from outside the copy. */
struct approaches {
	node_list nodes;
	bool has_branch; /* One way ends in a branch, which runs also where it goes elsewhere. */
};

static void approaches_release(struct approaches *approaches)
{
	vector_release(&approaches->nodes);
}

static struct dwfind_error *find_approaches(struct region *region, uint32_t start,
					    struct approaches *approaches)
{
	region_walk_reset(region);
	region_walk_add(region, start);
	for (size_t i = 0; i < region->walk.count; i++) {
		FOREACH_PREDECESSOR(source, region->graph, region->walk.items[i]) {
			enum flow flow = flow_of(region, *source);
			if (!region_leaves_outside(region, *source))
				continue;
			if (region_leaves_inside(region, *source))
				region_walk_add(region, *source);
			else if (flow == FLOW_BRANCH || flow == FLOW_INDIRECT_JUMP)
				approaches->has_branch = true;
			else
				TRY(VECTOR_PUSH(&approaches->nodes, *source));
		}
	}
	return NULL;
}

static struct dwfind_error *add_loop(struct region *region, uint32_t start,
				     placement_list *placements)
{
	CLEANUP(approaches_release) struct approaches approaches = {0};
	TRY(find_approaches(region, start, &approaches));
	if (approaches.has_branch || approaches.nodes.count == 0)
		return take_start(region, start, PLACED_IN_LOOP, placements);
	VECTOR_FOREACH(node, &approaches.nodes)
		TRY(take((struct placement){*node, PLACED_BEFORE_LOOP, PLACED_SURELY}, placements));
	return NULL;
}

static void doubt_all(placement_list *placements)
{
	VECTOR_FOREACH(placement, placements)
		if (placement->doubt == PLACED_SURELY)
			placement->doubt = PLACED_BYPASSED;
}

static struct dwfind_error *add_join(struct region *region, uint32_t start, bool is_loop,
				     placement_list *placements)
{
	/* A way in that has no entry row is as likely other code that shares the copy's end. */
	if (region->has_entry_row && !region_has(region, start, NODE_ENTRY_ROW)) {
		doubt_all(placements);
		return NULL;
	}
	bool is_replaced = false;
	if (!is_loop)
		TRY(replace_earlier(region, start, placements, &is_replaced));
	if (is_replaced)
		return take_start(region, start, PLACED_SURELY, placements);
	CLEANUP(approaches_release) struct approaches approaches = {0};
	TRY(find_approaches(region, start, &approaches));
	VECTOR_FOREACH(node, &approaches.nodes)
		TRY(take((struct placement){*node, PLACED_BEFORE_JOIN, PLACED_SURELY}, placements));
	if (approaches.has_branch)
		doubt_all(placements);
	return NULL;
}

static struct dwfind_error *add_start(struct region *region, uint32_t start,
				      placement_list *placements)
{
	bool has_entry_row = region_has(region, start, NODE_ENTRY_ROW);
	/* An entry row is in its right place, unless it has slid onto the header of a loop. */
	if (has_entry_row && (!region_has(region, start, NODE_OUTSIDE) || !region->has_control))
		return take_start(region, start, PLACED_SURELY, placements);
	bool is_loop = is_in_own_loop(region, start);
	if (follows_start(region, start))
		return add_join(region, start, is_loop, placements);
	if (is_loop)
		return add_loop(region, start, placements);
	bool is_unrolled = !region->has_entry_row && start_is_unrolled(region, start);
	return take_start(region, start, is_unrolled ? PLACED_UNROLLED : PLACED_SURELY, placements);
}

static bool leads_to_control(struct region *region, uint32_t start)
{
	region_walk(region, start, WAY_INSIDE | WAY_NO_BACK_EDGES);
	region_walk_add(region, start);
	VECTOR_FOREACH(node, &region->walk)
		if (region_has(region, *node, NODE_HELD) && region_is_control(region, *node))
			return true;
	return false;
}

struct dwfind_error *placements_find(struct region *region, placement_list *placements)
{
	AUTO_VECTOR node_list starts = {0};
	TRY(starts_find(region, &starts));
	VECTOR_FOREACH(start, &starts)
		TRY(add_start(region, *start, placements));
	/* An entry row may be left only on a way where the copy came to nothing. */
	bool is_bypassed = region->has_control;
	VECTOR_FOREACH(placement, placements)
		is_bypassed = is_bypassed && placement->kind == PLACED_AT_ENTRY_ROW &&
			      !leads_to_control(region, placement->node);
	if (is_bypassed)
		doubt_all(placements);
	return NULL;
}
