/* The instructions that one call ran, from the hits of its route's probes. */
#ifndef POINTS_REPLAY_TRAIL_H
#define POINTS_REPLAY_TRAIL_H

#include "points/replay/route.h"

struct waypoint_hit {
	const struct waypoint *waypoint; /* NULL stands for hits that were dropped. */
	bool is_taken;
};

struct hit_span {
	const struct waypoint_hit *items;
	size_t count;
};

/* One run of one instruction. Its index in the trail is its time. */
struct footprint {
	uint32_t node;
	enum dwfind_branch outcome : 8; /* NONE where no probe read it. */
	bool follows_gap;
};

/* A zeroed trail is empty. */
struct trail {
	VECTOR(struct footprint) prints;
	bool has_gap;
	bool is_cut_short; /* The gap is at its end. */

	/* Room for the search between two hits. */
	VECTOR(struct arrival) arrivals;
	node_list queue;
	uint32_t search;
};

/*
 * Refills the trail, from `start` to `end`, or with NO_NODE to wherever the function is left. Hits
 * of other routes are passed over.
 */
MUST_USE struct dwfind_error *trail_follow(const struct route *route, uint32_t start,
					   struct hit_span hits, uint32_t end, struct trail *trail);
void trail_release(struct trail *trail);

#endif
