#include "points/entry/region.h"

void region_walk_add(struct region *region, uint32_t node)
{
	if (region_has(region, node, NODE_SEEN))
		return;
	region->flags[node] |= NODE_SEEN;
	region->walk.items[region->walk.count++] = node;
}

void region_walk_reset(struct region *region)
{
	VECTOR_FOREACH(seen, &region->walk)
		region->flags[*seen] &= (uint16_t)~NODE_SEEN;
	region->walk.count = 0;
}

bool region_leaves_inside(const struct region *region, uint32_t node)
{
	return region_has(region, node, NODE_OWN | NODE_INSIDE) &&
	       !(region_has(region, node, NODE_FOREIGN) && region_is_control(region, node));
}

bool region_leaves_outside(const struct region *region, uint32_t node)
{
	return !region_leaves_inside(region, node) ||
	       (region_has(region, node, NODE_OUTSIDE) && !region_has(region, node, NODE_OWN));
}

static void add_neighbours(struct region *region, uint32_t node, unsigned ways)
{
	const struct flow_graph *graph = region->graph;
	bool backwards = ways & WAY_BACKWARDS;
	FOREACH_NEIGHBOUR(other, backwards ? &graph->predecessors : &graph->successors, node) {
		uint32_t from = backwards ? *other : node, to = backwards ? node : *other;
		if ((!(ways & WAY_INSIDE) || region_leaves_inside(region, from)) &&
		    (!(ways & WAY_NO_BACK_EDGES) || !flow_closes_loop(graph, from, to)))
			region_walk_add(region, *other);
	}
}

void region_walk(struct region *region, uint32_t node, unsigned ways)
{
	region_walk_reset(region);
	add_neighbours(region, node, ways);
	for (size_t i = 0; i < region->walk.count; i++)
		add_neighbours(region, region->walk.items[i], ways);
}

bool region_walk_met(const struct region *region, unsigned flags)
{
	VECTOR_FOREACH(node, &region->walk)
		if (region_has(region, *node, flags))
			return true;
	return false;
}

/* A jump may serve all who share it, and clang gives line 0 to code that it merged or moved. */
static bool is_anyones(const struct region *region, uint32_t index)
{
	const struct flow_node *node = &region->graph->nodes.items[index];
	const struct line_row *row = region->rows[index].row;
	return node->flow == FLOW_CALL || (node->flow != FLOW_NOP && node->flow != FLOW_JUMP &&
					   !node->is_padding && (!row || row->line != 0));
}

/* A branch on line 0 goes with the comparison before it. */
static bool is_callers_test(const struct region *region, uint32_t node)
{
	const struct flow_node *nodes = region->graph->nodes.items;
	return nodes[node].flow == FLOW_BRANCH && node > 0 && nodes[node - 1].flow == FLOW_PLAIN &&
	       region_has(region, node - 1, NODE_FOREIGN);
}

static struct dwfind_error *flag_held(struct region *region, struct range_span ranges)
{
	const struct flow_graph *graph = region->graph;
	VECTOR_FOREACH(range, &ranges) {
		uint32_t end = flow_nodes_before(graph, range->high);
		for (uint32_t node = flow_nodes_before(graph, range->low); node < end; node++) {
			if (region->flags[node] || !is_anyones(region, node))
				continue;
			region->flags[node] = NODE_HELD;
			region->has_control |= region_is_control(region, node);
			TRY(VECTOR_PUSH(&region->held, node));
		}
	}
	for (uint32_t node = 0; node < graph->nodes.count; node++)
		if (!region->flags[node] &&
		    (is_anyones(region, node) || is_callers_test(region, node)))
			region->flags[node] = NODE_FOREIGN;
	return NULL;
}

static struct dwfind_error *flag_own(struct region *region, const node_list *entry_rows,
				     bool is_from_gcc)
{
	VECTOR_FOREACH(node, entry_rows) {
		region->flags[*node] |= NODE_ENTRY_ROW | NODE_OWN;
		TRY(VECTOR_PUSH(&region->own, *node));
	}
	bool has_better = is_from_gcc && (region->has_control || entry_rows->count > 0);
	VECTOR_FOREACH(node, &region->held) {
		if (region_has(region, *node, NODE_OWN) ||
		    (has_better && !region_is_control(region, *node)))
			continue;
		region->flags[*node] |= NODE_OWN;
		TRY(VECTOR_PUSH(&region->own, *node));
	}
	return NULL;
}

static void flag_inside(struct region *region)
{
	region_walk_reset(region);
	VECTOR_FOREACH(node, &region->own)
		region_walk_add(region, *node);
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		if (!region_leaves_inside(region, node))
			continue;
		FOREACH_SUCCESSOR(next, region->graph, node) {
			region->flags[*next] |= NODE_INSIDE;
			region_walk_add(region, *next);
		}
	}
}

/* Carries the walk on up to the copy's own nodes, and flags it. */
static void spread(struct region *region, enum node_flag flag)
{
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		region->flags[node] |= (uint16_t)flag;
		if (!region_has(region, node, NODE_OWN))
			add_neighbours(region, node, 0);
	}
}

static bool is_reached(const struct region *region)
{
	VECTOR_FOREACH(node, &region->own)
		if (region_has(region, *node, NODE_FIRST))
			return true;
	return false;
}

static void flag_first(struct region *region)
{
	const struct flow_graph *graph = region->graph;
	region_walk_reset(region);
	region_walk_add(region, graph->entry);
	spread(region, NODE_FIRST);
	/* The copy may lie in a landing pad. Otherwise an orphan may be the copy's own. */
	for (uint32_t node = 0; node < graph->nodes.count; node++) {
		if (!graph->nodes.items[node].is_orphan || is_reached(region))
			continue;
		region_walk_add(region, node);
		spread(region, NODE_FIRST);
	}
}

/* Carries on the walk of flag_first(), from each edge by which control leaves the copy. */
static void flag_outside(struct region *region)
{
	for (uint32_t node = 0; node < region->graph->nodes.count; node++)
		if (region_has(region, node, NODE_OWN | NODE_INSIDE) &&
		    !region_leaves_inside(region, node))
			FOREACH_SUCCESSOR(next, region->graph, node)
				region_walk_add(region, *next);
	spread(region, NODE_OUTSIDE);
}

struct dwfind_error *region_init(struct region *region, const struct function_graph *function,
				 struct range_span ranges)
{
	const struct flow_graph *graph = &function->flow;
	*region = (struct region){.graph = graph, .rows = function->rows};
	TRY_ALLOC(region->flags = calloc(graph->nodes.count, sizeof(*region->flags)));
	TRY(VECTOR_RESERVE(&region->walk, graph->nodes.count));
	return flag_held(region, ranges);
}

struct dwfind_error *region_trace(struct region *region, const node_list *entry_rows,
				  bool is_from_gcc)
{
	region->has_entry_row = entry_rows->count > 0;
	TRY(flag_own(region, entry_rows, is_from_gcc));
	flag_inside(region);
	flag_first(region);
	flag_outside(region);
	return NULL;
}

void region_release(struct region *region)
{
	free(region->flags);
	vector_release(&region->held);
	vector_release(&region->own);
	vector_release(&region->walk);
}
