#include "points/replay/route.h"

#include "functions/function_graph.h"

static const struct flow_node *node_of(const struct route *route, uint32_t node)
{
	return &route->flow->nodes.items[node];
}

struct dwfind_error *route_open(struct route *route, struct site model)
{
	*route = (struct route){.model = model};
	const struct function_graph *graph;
	TRY(function_graph(model.tree, function_outermost(model.tree, model.die), &graph));
	if (!graph)
		return NULL;
	TRY_ALLOC(route->nodes =
			  ARENA_NEW(&route->arena, struct route_node, graph->flow.nodes.count));
	route->flow = &graph->flow;
	for (uint32_t node = 0; node < route->flow->nodes.count; node++)
		if (node_of(route, node)->is_orphan)
			TRY(VECTOR_PUSH(&route->orphans, node));
	return NULL;
}

void route_add_exit(struct route *route, const struct site *exit)
{
	uint32_t node = flow_node_at(route->flow, exit->address);
	if (node == NO_NODE)
		return;
	route->nodes[node].is_end |= exit->shown.branch == DWFIND_BRANCH_NONE;
	route->nodes[node].ends_if_taken |= exit->shown.branch == DWFIND_BRANCH_TAKEN;
	route->nodes[node].ends_unless_taken |= exit->shown.branch == DWFIND_BRANCH_NOT_TAKEN;
}

struct node_span route_ways(const struct route *route, uint32_t node)
{
	const struct flow_node *at = node_of(route, node);
	if (at->flow == FLOW_INDIRECT_JUMP && at->exit == EXIT_UNKNOWN)
		return (struct node_span){route->orphans.items, route->orphans.count};
	return neighbours(&route->flow->successors, node);
}

uint32_t branch_destination(const struct flow_graph *flow, uint32_t node, bool is_taken)
{
	const struct flow_node *at = &flow->nodes.items[node];
	return is_taken ? at->taken : at->falls_through ? node + 1 : NO_NODE;
}

static struct dwfind_error *add_member(struct route *route, uint32_t node)
{
	if (node == NO_NODE || route->nodes[node].is_on_route)
		return NULL;
	route->nodes[node].is_on_route = true;
	return VECTOR_PUSH(&route->members, node);
}

static bool ends_on_way(const struct route *route, uint32_t from, uint32_t to)
{
	struct route_node at = route->nodes[from];
	return at.is_end ||
	       (to == node_of(route, from)->taken ? at.ends_if_taken : at.ends_unless_taken);
}

struct dwfind_error *route_add_entry(struct route *route, uint64_t address)
{
	size_t next = route->members.count;
	TRY(add_member(route, flow_node_at(route->flow, address)));
	/* An exception's handler is entered in a way that the code does not show. */
	if (!route->model.die->is_inlined)
		VECTOR_FOREACH(orphan, &route->orphans)
			TRY(add_member(route, *orphan));
	for (; next < route->members.count; next++) {
		uint32_t node = route->members.items[next];
		struct node_span ways = route_ways(route, node);
		VECTOR_FOREACH(way, &ways)
			if (!ends_on_way(route, node, *way))
				TRY(add_member(route, *way));
	}
	return NULL;
}

/* Afterwards the node has a waypoint, unless it takes no probe. */
static struct dwfind_error *watch(struct route *route, uint32_t node, bool reads_condition,
				  struct armourer armourer)
{
	struct route_node *at = &route->nodes[node];
	if (at->waypoint || at->is_refused)
		return NULL;
	struct waypoint *waypoint;
	TRY_ALLOC(waypoint = ARENA_NEW(&route->arena, struct waypoint, 1));
	*waypoint = (struct waypoint){route, node, route->model};
	waypoint->site.address = node_of(route, node)->address;
	waypoint->site.shown.branch = reads_condition ? DWFIND_BRANCH_TAKEN : DWFIND_BRANCH_NONE;
	bool is_armed = false;
	TRY(armourer.arm(armourer.data, waypoint, &is_armed));
	at->waypoint = is_armed ? waypoint : NULL;
	at->is_refused = !is_armed;
	return NULL;
}

struct dwfind_error *route_watch_move(struct route *route, uint32_t node, struct armourer armourer)
{
	return route->nodes[node].is_on_route ? watch(route, node, true, armourer) : NULL;
}

static bool is_join(const struct route *route, uint32_t node)
{
	return neighbours(&route->flow->predecessors, node).count > 1;
}

static bool is_seen(const struct route *route, uint32_t node)
{
	return route->nodes[node].waypoint || route->nodes[node].is_end;
}

/* The next node, where control has no choice and comes from nowhere else; else NO_NODE. */
static uint32_t next_in_block(const struct route *route, uint32_t node)
{
	struct node_span ways = route_ways(route, node);
	return ways.count == 1 && !is_join(route, ways.items[0]) ? ways.items[0] : NO_NODE;
}

static bool is_block_seen(const struct route *route, uint32_t first)
{
	for (uint32_t node = first; node != NO_NODE; node = next_in_block(route, node))
		if (is_seen(route, node))
			return true;
	return false;
}

/* Where no node of the block takes a probe, the way to it is a gap. */
static struct dwfind_error *watch_block(struct route *route, uint32_t first,
					struct armourer armourer)
{
	for (uint32_t node = first; node != NO_NODE && !is_block_seen(route, first);
	     node = next_in_block(route, node))
		TRY(watch(route, node, false, armourer));
	return NULL;
}

/* It can go unwatched only if it cannot run into the probe of another way. */
static uint32_t way_to_spare(const struct route *route, uint32_t fork)
{
	struct node_span ways = route_ways(route, fork);
	uint32_t spared = fork + 1;
	size_t joins = 0;
	VECTOR_FOREACH(way, &ways)
		if (is_join(route, *way)) {
			spared = *way;
			joins++;
		}
	return joins == 1 || (joins == 0 && node_of(route, fork)->falls_through) ? spared : NO_NODE;
}

static struct dwfind_error *watch_ways(struct route *route, uint32_t fork, struct armourer armourer)
{
	struct node_span ways = route_ways(route, fork);
	uint32_t spared = way_to_spare(route, fork);
	bool are_others_seen = !flow_returns_at(node_of(route, fork));
	VECTOR_FOREACH(way, &ways) {
		if (*way == spared || !route->nodes[*way].is_on_route)
			continue;
		TRY(watch_block(route, *way, armourer));
		are_others_seen &= is_block_seen(route, *way);
	}
	if (are_others_seen || spared == NO_NODE || !route->nodes[spared].is_on_route)
		return NULL;
	return watch_block(route, spared, armourer);
}

static bool is_blind_fork(const struct route *route, uint32_t node)
{
	const struct waypoint *waypoint = route->nodes[node].waypoint;
	return !(waypoint && waypoint->site.shown.branch) && !route->nodes[node].is_end &&
	       route_ways(route, node).count + flow_returns_at(node_of(route, node)) > 1;
}

struct dwfind_error *route_watch_forks(struct route *route, struct armourer armourer)
{
	VECTOR_FOREACH(node, &route->members)
		if (node_of(route, *node)->flow == FLOW_BRANCH &&
		    node_of(route, *node)->condition > CONDITION_UNKNOWN)
			TRY(watch(route, *node, true, armourer));
	VECTOR_FOREACH(node, &route->members) {
		if (node_of(route, *node)->is_orphan)
			TRY(watch_block(route, *node, armourer));
		if (is_blind_fork(route, *node))
			TRY(watch_ways(route, *node, armourer));
	}
	return NULL;
}

void route_release(struct route *route)
{
	vector_release(&route->members);
	vector_release(&route->orphans);
	arena_release(&route->arena);
}
