#include "points/replay/trail.h"

/* How the search came to a node. The other fields hold only if `search` is the latest. */
struct arrival {
	uint32_t search;
	uint32_t from;
	bool has_rival; /* It came by a second way too. */
};

struct tracker {
	const struct route *route;
	struct trail *trail;
	uint32_t only_way; /* Room for `ahead`. */
	struct node_span ahead;
};

static struct dwfind_error *add_print(struct tracker *tracker, uint32_t node)
{
	struct trail *trail = tracker->trail;
	TRY(VECTOR_PUSH(&trail->prints,
			(struct footprint){node, DWFIND_BRANCH_NONE, trail->is_cut_short}));
	trail->is_cut_short = false;
	tracker->ahead = route_ways(tracker->route, node);
	return NULL;
}

static void turn_to(struct tracker *tracker, uint32_t node)
{
	tracker->only_way = node;
	tracker->ahead = (struct node_span){&tracker->only_way, node != NO_NODE};
}

static struct dwfind_error *arrive(struct trail *trail, uint32_t from, struct node_span nodes)
{
	VECTOR_FOREACH(node, &nodes) {
		struct arrival *arrival = &trail->arrivals.items[*node];
		if (arrival->search == trail->search) {
			arrival->has_rival = true;
		} else {
			*arrival = (struct arrival){trail->search, from, false};
			TRY(VECTOR_PUSH(&trail->queue, *node));
		}
	}
	return NULL;
}

static bool is_silent(const struct route *route, uint32_t node)
{
	return !route->nodes[node].waypoint && !route->nodes[node].is_end;
}

/* Reaches all that may run with no hit, and the probes that end those ways. */
static struct dwfind_error *search_ahead(const struct tracker *tracker)
{
	struct trail *trail = tracker->trail;
	trail->search++;
	trail->queue.count = 0;
	TRY(arrive(trail, NO_NODE, tracker->ahead));
	for (size_t i = 0; i < trail->queue.count; i++) {
		uint32_t node = trail->queue.items[i];
		if (is_silent(tracker->route, node))
			TRY(arrive(trail, node, route_ways(tracker->route, node)));
	}
	return NULL;
}

/* Adds what runs while there is no choice. With `is_lost`, a call may not have come back. */
static struct dwfind_error *go_straight(struct tracker *tracker, bool is_lost)
{
	const struct route *route = tracker->route;
	for (size_t left = route->flow->nodes.count; tracker->ahead.count == 1 && left > 0;
	     left--) {
		uint32_t node = tracker->ahead.items[0];
		TRY(add_print(tracker, node));
		if (flow_returns_at(&route->flow->nodes.items[node]) ||
		    (is_lost &&
		     (route->flow->nodes.items[node].flow == FLOW_CALL || !is_silent(route, node))))
			break;
	}
	return NULL;
}

static struct dwfind_error *add_gap(struct tracker *tracker)
{
	TRY(go_straight(tracker, true));
	turn_to(tracker, NO_NODE);
	tracker->trail->has_gap = tracker->trail->is_cut_short = true;
	return NULL;
}

/* After a search. Of several ways to the goal, only what they share is known. */
static struct dwfind_error *go_to(struct tracker *tracker, uint32_t goal)
{
	struct trail *trail = tracker->trail;
	const struct arrival *all = trail->arrivals.items;
	bool is_known = all[goal].search == trail->search;
	trail->queue.count = 0;
	for (uint32_t node = goal; node != NO_NODE; node = is_known ? all[node].from : NO_NODE) {
		TRY(VECTOR_PUSH(&trail->queue, node));
		is_known = is_known && !all[node].has_rival;
	}
	if (!is_known)
		TRY(add_gap(tracker));
	for (size_t i = trail->queue.count; i-- > 0;)
		TRY(add_print(tracker, trail->queue.items[i]));
	return NULL;
}

static struct dwfind_error *follow_hit(struct tracker *tracker, struct waypoint_hit hit)
{
	const struct flow_graph *flow = tracker->route->flow;
	struct trail *trail = tracker->trail;
	uint32_t node = hit.waypoint->node;
	TRY(search_ahead(tracker));
	TRY(go_to(tracker, node));
	if (!hit.waypoint->site.shown.branch)
		return NULL;
	trail->prints.items[trail->prints.count - 1].outcome =
		hit.is_taken ? DWFIND_BRANCH_TAKEN : DWFIND_BRANCH_NOT_TAKEN;
	if (flow->nodes.items[node].flow == FLOW_BRANCH)
		turn_to(tracker, branch_destination(flow, node, hit.is_taken));
	return NULL;
}

static struct dwfind_error *go_to_any_exit(struct tracker *tracker)
{
	struct trail *trail = tracker->trail;
	const struct route *route = tracker->route;
	if (tracker->ahead.count == 0)
		return NULL;
	TRY(search_ahead(tracker));
	uint32_t exit = NO_NODE;
	size_t count = 0;
	VECTOR_FOREACH(node, &trail->queue)
		if (is_silent(route, *node) && flow_returns_at(&route->flow->nodes.items[*node]) &&
		    route->flow->nodes.items[*node].exit != EXIT_UNKNOWN) {
			exit = *node;
			count++;
		}
	return count == 1 ? go_to(tracker, exit) : add_gap(tracker);
}

/* The last statements of an inlined copy may show only in the code that follows its exit. */
static struct dwfind_error *go_past_end(struct tracker *tracker, uint32_t end)
{
	const struct trail *trail = tracker->trail;
	const struct route *route = tracker->route;
	bool is_there = trail->prints.count > 0 && route->nodes[end].waypoint &&
			trail->prints.items[trail->prints.count - 1].node == end;
	if (!is_there) {
		TRY(search_ahead(tracker));
		TRY(go_to(tracker, end));
	}
	bool is_branch = route->flow->nodes.items[end].flow == FLOW_BRANCH;
	return is_branch && !is_there ? NULL : go_straight(tracker, false);
}

struct dwfind_error *trail_follow(const struct route *route, uint32_t start, struct hit_span hits,
				  uint32_t end, struct trail *trail)
{
	while (trail->arrivals.count < route->flow->nodes.count)
		TRY(VECTOR_PUSH(&trail->arrivals, (struct arrival){0}));
	trail->prints.count = 0;
	trail->has_gap = trail->is_cut_short = false;
	struct tracker tracker = {route, trail, NO_NODE, {NULL, 0}};
	turn_to(&tracker, start);
	VECTOR_FOREACH(hit, &hits) {
		if (!hit->waypoint)
			TRY(add_gap(&tracker));
		else if (hit->waypoint->route == route)
			TRY(follow_hit(&tracker, *hit));
	}
	return end == NO_NODE ? go_to_any_exit(&tracker) : go_past_end(&tracker, end);
}

void trail_release(struct trail *trail)
{
	vector_release(&trail->prints);
	vector_release(&trail->arrivals);
	vector_release(&trail->queue);
}
