#include "points/entry/region.h"

void region_walk_add(struct region *region, uint32_t node)
{
	if (region_has(region, node, MARK_SEEN))
		return;
	region->marks[node] |= MARK_SEEN;
	region->walk.items[region->walk.count++] = node;
}

void region_walk_reset(struct region *region)
{
	VECTOR_FOREACH(seen, &region->walk)
		region->marks[*seen] &= (uint16_t)~MARK_SEEN;
	region->walk.count = 0;
}

bool region_repeats_caller(const struct region *region, uint32_t from, uint32_t to)
{
	return flow_closes_loop(region->graph, from, to) &&
	       region_has(region, to, MARK_CALLERS_LOOP);
}

bool region_edge_is_inside(const struct region *region, uint32_t from, uint32_t to)
{
	bool is_barrier = region_has(region, from, MARK_FOREIGN) &&
			  is_anchor(&region->graph->nodes.items[from]);
	return region_has(region, from, MARK_OWN | MARK_INSIDE) && !is_barrier &&
	       !region_repeats_caller(region, from, to);
}

bool region_edge_is_outside(const struct region *region, uint32_t from, uint32_t to)
{
	return !region_edge_is_inside(region, from, to) ||
	       (region_has(region, from, MARK_OUTSIDE) && !region_has(region, from, MARK_OWN));
}

static void add_neighbours(struct region *region, uint32_t node, unsigned ways)
{
	const struct flow_graph *graph = region->graph;
	bool backwards = ways & WAY_BACKWARDS;
	FOREACH_NEIGHBOUR(other, backwards ? &graph->predecessors : &graph->successors, node) {
		uint32_t from = backwards ? *other : node, to = backwards ? node : *other;
		if ((!(ways & WAY_INSIDE) || region_edge_is_inside(region, from, to)) &&
		    (!(ways & WAY_ONE_ROUND) || !flow_closes_loop(graph, from, to)))
			region_walk_add(region, *other);
	}
}

void region_walk(struct region *region, uint32_t node, unsigned ways)
{
	region_walk_reset(region);
	add_neighbours(region, node, ways);
	for (size_t i = 0; i < region->walk.count; i++)
		if (!(ways & WAY_TO_GATES) || !region_has(region, region->walk.items[i], MARK_GATE))
			add_neighbours(region, region->walk.items[i], ways);
}

static bool is_anyones(const struct region *region, uint32_t index)
{
	const struct flow_node *node = &region->graph->nodes.items[index];
	const struct line_row *row = region->rows[index].row;
	return node->flow == FLOW_CALL ||
	       (node->flow != FLOW_NOP && !node->is_padding && (!row || row->line != 0));
}

static struct dwfind_error *mark_held(struct region *region, struct range_span ranges)
{
	const struct flow_graph *graph = region->graph;
	const struct flow_node *nodes = graph->nodes.items;
	VECTOR_FOREACH(range, &ranges) {
		uint32_t end = flow_nodes_before(graph, range->high);
		for (uint32_t node = flow_nodes_before(graph, range->low); node < end; node++) {
			if (region->marks[node] || !is_anyones(region, node))
				continue;
			region->marks[node] = MARK_HELD;
			region->has_anchor |= is_anchor(&nodes[node]);
			TRY(VECTOR_PUSH(&region->held, node));
		}
	}
	for (uint32_t node = 0; node < graph->nodes.count; node++)
		if (!region->marks[node] && is_anyones(region, node) &&
		    nodes[node].flow != FLOW_JUMP)
			region->marks[node] = MARK_FOREIGN;
	return NULL;
}

static struct dwfind_error *mark_own(struct region *region, const node_list *starts,
				     bool trusts_only_anchors)
{
	VECTOR_FOREACH(start, starts) {
		region->marks[*start] |= MARK_START | MARK_OWN;
		TRY(VECTOR_PUSH(&region->own, *start));
	}
	bool has_better = trusts_only_anchors && (region->has_anchor || starts->count > 0);
	VECTOR_FOREACH(node, &region->held) {
		if (region_has(region, *node, MARK_OWN) ||
		    (has_better && !is_anchor(&region->graph->nodes.items[*node])))
			continue;
		region->marks[*node] |= MARK_OWN;
		TRY(VECTOR_PUSH(&region->own, *node));
	}
	return NULL;
}

/* A loop is the caller's if it has an anchor of the caller's. To bear out a marker, less will do.
 */
static bool heads_callers_loop(struct region *region, uint32_t head)
{
	region_walk_reset(region);
	region_walk_add(region, head);
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		if (region_has(region, node, MARK_FOREIGN) &&
		    (region->has_start || is_anchor(&region->graph->nodes.items[node])))
			return true;
		FOREACH_PREDECESSOR(source, region->graph, node)
			if (flow_closes_loop(region->graph, *source, head))
				region_walk_add(region, *source);
	}
	return false;
}

static void mark_inside(struct region *region)
{
	region_walk_reset(region);
	VECTOR_FOREACH(node, &region->own)
		region_walk_add(region, *node);
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		FOREACH_SUCCESSOR(next, region->graph, node) {
			if (!region_edge_is_inside(region, node, *next))
				continue;
			region->marks[*next] |= MARK_INSIDE;
			region_walk_add(region, *next);
		}
	}
}

/* Carries the walk on up to the copy's own nodes, and marks it. */
static void spread(struct region *region, enum mark mark)
{
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		region->marks[node] |= (uint16_t)mark;
		if (!region_has(region, node, MARK_OWN))
			add_neighbours(region, node, 0);
	}
}

/* An orphan may be a case of the copy's own switch, or its own patched branch, or its handler. */
static bool is_callers_orphan(const struct region *region, uint32_t node)
{
	const struct flow_graph *graph = region->graph;
	for (; !region_has(region, node, MARK_HELD | MARK_FOREIGN | MARK_START); node++) {
		struct node_span next = neighbours(&graph->successors, node);
		if (next.count != 1 || next.items[0] != node + 1)
			return false;
	}
	return region_has(region, node, MARK_START) ||
	       (region_has(region, node, MARK_FOREIGN) && !region_has(region, node, MARK_INSIDE));
}

static bool is_reached(const struct region *region)
{
	VECTOR_FOREACH(node, &region->own)
		if (region_has(region, *node, MARK_FIRST))
			return true;
	return false;
}

static void mark_first(struct region *region)
{
	const struct flow_graph *graph = region->graph;
	region_walk_reset(region);
	region_walk_add(region, graph->entry);
	for (uint32_t node = 0; node < graph->nodes.count; node++)
		if (graph->nodes.items[node].is_orphan && is_callers_orphan(region, node))
			region_walk_add(region, node);
	spread(region, MARK_FIRST);
	/* Of the other orphans, the first that leads to the copy must do. */
	for (uint32_t node = 0; node < graph->nodes.count; node++) {
		if (!graph->nodes.items[node].is_orphan || is_reached(region))
			continue;
		region_walk_add(region, node);
		spread(region, MARK_FIRST);
	}
}

/* Carries on the walk of mark_first(), from each edge by which control leaves the copy. */
static void mark_outside(struct region *region)
{
	for (uint32_t node = 0; node < region->graph->nodes.count; node++)
		if (region_has(region, node, MARK_OWN | MARK_INSIDE))
			FOREACH_SUCCESSOR(next, region->graph, node)
				if (!region_edge_is_inside(region, node, *next))
					region_walk_add(region, *next);
	spread(region, MARK_OUTSIDE);
}

struct dwfind_error *region_init(struct region *region, const struct function_graph *function,
				 struct range_span ranges, const node_list *starts,
				 bool trusts_only_anchors)
{
	const struct flow_graph *graph = &function->flow;
	*region = (struct region){graph, function->rows, .has_start = starts->count > 0};
	TRY_ALLOC(region->marks = calloc(graph->nodes.count, sizeof(*region->marks)));
	TRY(VECTOR_RESERVE(&region->walk, graph->nodes.count));
	TRY(mark_held(region, ranges));
	TRY(mark_own(region, starts, trusts_only_anchors));
	for (uint32_t node = 0; node < graph->nodes.count; node++)
		if (flow_heads_loop(graph, node) && heads_callers_loop(region, node))
			region->marks[node] |= MARK_CALLERS_LOOP;
	mark_inside(region);
	mark_first(region);
	mark_outside(region);
	return NULL;
}

void region_release(struct region *region)
{
	free(region->marks);
	vector_release(&region->held);
	vector_release(&region->own);
	vector_release(&region->walk);
}
