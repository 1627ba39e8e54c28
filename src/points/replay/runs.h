/* The statements of one copy that ran on a trail, leaving aside those of its callees. */
#ifndef POINTS_REPLAY_RUNS_H
#define POINTS_REPLAY_RUNS_H

#include "points/replay/script.h"
#include "points/replay/trail.h"

/* A piece of a trail that ends at a fork, at a gap or at the end. */
struct leg {
	uint32_t start; /* Times. The way out of a conditional tail call has an empty one. */
	uint32_t end;
};

struct cut_trail {
	const struct trail *trail;
	const struct flow_graph *flow;
	VECTOR(struct leg) legs;
};

/* FUNCTION_START starts a call of an inlined copy, and FUNCTION_END ends it. */
struct timed_run {
	uint32_t statement; /* In a script of cues, any other is the line plus FUNCTION_END. */
	uint32_t time;
	enum certainty certainty : 8;
	bool is_condition;
};

typedef VECTOR(struct timed_run) timed_run_list;

/* Fills the legs, which start empty. */
MUST_USE struct dwfind_error *trail_cut(struct cut_trail *cut);
/* Appends them in the order in which they ran. */
MUST_USE struct dwfind_error *script_runs(const struct script *script, const struct cut_trail *cut,
					  timed_run_list *runs);

#endif
