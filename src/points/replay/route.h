/*
 * The code that one call of a copy may run, and the probes that tell which way it goes.
 *
 * A probe on a conditional jump reads its condition. Other forks are blind: a jump table, a jump
 * label, an instruction that takes no probe. There each way but one gets a probe further on, and
 * the last is told by the absence of their hits.
 */
#ifndef POINTS_REPLAY_ROUTE_H
#define POINTS_REPLAY_ROUTE_H

#include "code/flow_graph.h"
#include "points/site.h"

struct route;

struct waypoint {
	const struct route *route;
	uint32_t node;
	/* With a `shown.branch`, each hit must tell whether the jump or the move is taken. */
	struct site site;
};

/* Adds a probe, unless the place refuses one. The waypoint lasts as long as its route. */
struct armourer {
	struct dwfind_error *(*arm)(void *data, struct waypoint *waypoint, bool *is_armed);
	void *data;
};

struct route_node {
	const struct waypoint *waypoint;
	bool is_on_route : 1;
	bool is_end : 1;	/* An exit site, which ends the call before the node runs. */
	bool ends_if_taken : 1; /* These two are exit sites too. */
	bool ends_unless_taken : 1;
	bool is_refused : 1;
};

struct route {
	struct site model; /* It has the copy's DIE, instance and definition. */
	const struct flow_graph *flow;
	struct route_node *nodes;
	node_list members; /* Those on the route. */
	node_list orphans; /* Where an indirect jump that is not understood may lead. */
	struct arena arena;
};

/* `model.die` is set. `flow` stays NULL where the code cannot be decoded. */
MUST_USE struct dwfind_error *route_open(struct route *route, struct site model);
/* Give each exit before the first entry. */
void route_add_exit(struct route *route, const struct site *exit);
MUST_USE struct dwfind_error *route_add_entry(struct route *route, uint64_t address);
/* Both come after the last entry. */
MUST_USE struct dwfind_error *route_watch_forks(struct route *route, struct armourer armourer);
MUST_USE struct dwfind_error *route_watch_move(struct route *route, uint32_t node,
					       struct armourer armourer);
void route_release(struct route *route);

/* The nodes that may run next. */
struct node_span route_ways(const struct route *route, uint32_t node);
/* Where a conditional jump leads; NO_NODE for out of the function. */
uint32_t branch_destination(const struct flow_graph *flow, uint32_t node, bool is_taken);

#endif
