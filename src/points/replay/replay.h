/*
 * From a function's entries and exits to the probes that show the way of each call, and from their
 * hits back to the lines that ran. Nothing here knows how a probe is set.
 */
#ifndef POINTS_REPLAY_REPLAY_H
#define POINTS_REPLAY_REPLAY_H

#include "points/replay/trail.h"

#include <dwfind/path.h>

struct replay;

/*
 * `entries` are the sites of FUNC, and get the caveats. `exits` are those of FUNC%exit with its
 * branch sites, or of FUNC%return. Both must last as long as the replay, which is to be freed
 * either way.
 */
MUST_USE struct dwfind_error *replay_plan(struct site_set *entries, const struct site_set *exits,
					  struct armourer armourer, struct replay **made);

struct call_result {
	bool is_known;
	bool is_errno; /* The source names it as one. */
	int64_t number;
};

struct finished_call {
	const struct site *entry;
	struct hit_span hits; /* With one at the entry's or the exit's own address. */
	const struct site *exit;
	struct call_result result;
	bool has_lost_hits; /* Anywhere, so the rest may fit a way that was not taken. */
};

/*
 * The path lasts until the next call. An unknown result is filled in, where a `return` of a
 * constant was surely taken. `entry` may be NULL, and then all is a gap.
 */
MUST_USE struct dwfind_error *replay_call(struct replay *replay, struct finished_call *call,
					  const struct dwfind_path **path);
void replay_free(struct replay *replay);

#endif
