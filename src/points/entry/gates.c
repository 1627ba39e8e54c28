#include "points/entry/gates.h"

#include "points/entry/doors.h"

static enum flow flow_of(const struct region *region, uint32_t node)
{
	return region->graph->nodes.items[node].flow;
}

static struct dwfind_error *take(struct gate gate, gate_list *gates)
{
	VECTOR_FOREACH(taken, gates)
		if (taken->node == gate.node)
			return NULL;
	return VECTOR_PUSH(gates, gate);
}

/* The earlier the site, the likelier that the parameters are still to be had. */
static uint32_t first_of_run(const struct region *region, uint32_t door)
{
	const struct flow_graph *graph = region->graph;
	uint32_t first = door;
	for (uint32_t node = door;; node--) {
		struct node_span sources = neighbours(&graph->predecessors, node);
		if (region_has(region, node, MARK_HELD))
			first = node;
		if (sources.count != 1 || sources.items[0] + 1 != node ||
		    flow_of(region, node - 1) != FLOW_PLAIN ||
		    region_has(region, node - 1, MARK_OWN))
			return first;
	}
}

static struct dwfind_error *take_door(const struct region *region, uint32_t door,
				      enum gate_doubt doubt, gate_list *gates)
{
	if (region_has(region, door, MARK_START))
		return take((struct gate){door, GATE_MARKED, doubt}, gates);
	return take((struct gate){first_of_run(region, door), GATE_FIRST, doubt}, gates);
}

/* Whether each way on from `from` comes to `to`, inside the copy. */
static bool always_reaches(struct region *region, uint32_t from, uint32_t to)
{
	region_walk_reset(region);
	region_walk_add(region, from);
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		size_t ways_on = neighbours(&region->graph->successors, node).count;
		if (node == to)
			continue;
		if (ways_on < (flow_of(region, node) == FLOW_BRANCH ? 2 : 1))
			return false;
		FOREACH_SUCCESSOR(next, region->graph, node) {
			if (region_has(region, node, MARK_OWN | MARK_INSIDE) &&
			    !region_edge_is_inside(region, node, *next))
				return false;
			region_walk_add(region, *next);
		}
	}
	return region_has(region, to, MARK_SEEN);
}

/* Whether one call can pass an earlier door before it. */
static bool follows_door(struct region *region, uint32_t door)
{
	region_walk(region, door, WAY_BACKWARDS | WAY_INSIDE | WAY_ONE_ROUND);
	VECTOR_FOREACH(node, &region->walk)
		if (region_has(region, *node, MARK_GATE))
			return true;
	return false;
}

static bool is_in_own_loop(struct region *region, uint32_t door)
{
	region_walk(region, door, WAY_INSIDE);
	return region_has(region, door, MARK_SEEN);
}

/* A join can take the place of the doors before it, if all that pass those come to it. */
static struct dwfind_error *replace_earlier(struct region *region, uint32_t join, gate_list *gates,
					    bool *is_replaced)
{
	AUTO_VECTOR node_list earlier = {0};
	region_walk(region, join, WAY_BACKWARDS | WAY_INSIDE | WAY_ONE_ROUND);
	VECTOR_FOREACH(node, &region->walk)
		if (region_has(region, *node, MARK_GATE))
			TRY(VECTOR_PUSH(&earlier, *node));
	*is_replaced = false;
	VECTOR_FOREACH(door, &earlier)
		if (!always_reaches(region, *door, join))
			return NULL;
	size_t kept = 0;
	VECTOR_FOREACH(gate, gates)
		if (!always_reaches(region, gate->node, join))
			gates->items[kept++] = *gate;
	gates->count = kept;
	*is_replaced = true;
	return NULL;
}

/* The last instructions of the ways that come to a door from outside the copy. */
struct approaches {
	node_list nodes;
	bool has_branch; /* One way ends in a branch, which runs also where it goes elsewhere. */
};

static void approaches_release(struct approaches *approaches)
{
	vector_release(&approaches->nodes);
}

static struct dwfind_error *add_approach(const struct region *region, struct edge edge,
					 bool is_join, struct approaches *approaches)
{
	enum flow flow = flow_of(region, edge.from);
	bool starts_call = region_has(region, edge.from, MARK_FIRST) ||
			   region_has(region, edge.to, MARK_START) ||
			   region_repeats_caller(region, edge.from, edge.to);
	/* A call that seems to run on into the middle of a copy does not return. */
	if (is_join && (!starts_call || flow == FLOW_CALL))
		return NULL;
	if (flow != FLOW_BRANCH && flow != FLOW_INDIRECT_JUMP)
		return VECTOR_PUSH(&approaches->nodes, edge.from);
	approaches->has_branch = true;
	return NULL;
}

static struct dwfind_error *find_approaches(struct region *region, uint32_t door, bool is_join,
					    struct approaches *approaches)
{
	region_walk_reset(region);
	region_walk_add(region, door);
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		FOREACH_PREDECESSOR(source, region->graph, node) {
			if (!region_edge_is_outside(region, *source, node))
				continue;
			if (region_edge_is_inside(region, *source, node))
				region_walk_add(region, *source);
			else
				TRY(add_approach(region, (struct edge){*source, node}, is_join,
						 approaches));
		}
	}
	return NULL;
}

static struct dwfind_error *add_loop(struct region *region, uint32_t door, gate_list *gates)
{
	CLEANUP(approaches_release) struct approaches approaches = {0};
	TRY(find_approaches(region, door, false, &approaches));
	if (approaches.has_branch || approaches.nodes.count == 0)
		return take_door(region, door, GATE_IN_LOOP, gates);
	VECTOR_FOREACH(node, &approaches.nodes)
		TRY(take((struct gate){*node, GATE_BEFORE_LOOP, GATE_IS_SURE}, gates));
	return NULL;
}

static void doubt_all(gate_list *gates)
{
	VECTOR_FOREACH(gate, gates)
		if (gate->doubt == GATE_IS_SURE)
			gate->doubt = GATE_BYPASSED;
}

static struct dwfind_error *add_join(struct region *region, uint32_t door, bool is_loop,
				     gate_list *gates)
{
	/* Past a marker, an unmarked way in is as likely other code that shares the copy's end. */
	if (region->has_start && !region_has(region, door, MARK_START)) {
		doubt_all(gates);
		return NULL;
	}
	bool is_replaced = false;
	if (!is_loop)
		TRY(replace_earlier(region, door, gates, &is_replaced));
	if (is_replaced)
		return take_door(region, door, GATE_IS_SURE, gates);
	CLEANUP(approaches_release) struct approaches approaches = {0};
	TRY(find_approaches(region, door, true, &approaches));
	VECTOR_FOREACH(node, &approaches.nodes)
		TRY(take((struct gate){*node, GATE_BEFORE_JOIN, GATE_IS_SURE}, gates));
	if (approaches.has_branch)
		doubt_all(gates);
	return NULL;
}

static struct dwfind_error *add_door(struct region *region, uint32_t door, gate_list *gates)
{
	bool is_marked = region_has(region, door, MARK_START);
	bool is_loop = is_in_own_loop(region, door);
	/* A marker is in its right place, unless it has slid onto the head of a loop. */
	if (is_marked && (!region_has(region, door, MARK_OUTSIDE) || !region->has_anchor))
		return take_door(region, door, GATE_IS_SURE, gates);
	if (is_marked)
		is_loop &= flow_heads_loop(region->graph, door);
	if (follows_door(region, door))
		return add_join(region, door, is_loop, gates);
	if (is_loop)
		return add_loop(region, door, gates);
	bool is_unrolled = !region->has_start && door_is_unrolled(region, door);
	return take_door(region, door, is_unrolled ? GATE_UNROLLED : GATE_IS_SURE, gates);
}

struct dwfind_error *gates_find(struct region *region, gate_list *gates)
{
	AUTO_VECTOR node_list doors = {0};
	TRY(doors_find(region, &doors));
	VECTOR_FOREACH(door, &doors)
		TRY(add_door(region, *door, gates));
	return NULL;
}
