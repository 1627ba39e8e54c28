/*
 * The lines of a trail, in the order of the source's logic. A compiler mixes the instructions of an
 * inlined call with its caller's, so the callee's lines are put after the statement that calls it.
 */
#ifndef POINTS_REPLAY_PATH_LINES_H
#define POINTS_REPLAY_PATH_LINES_H

#include "points/replay/results.h"

struct timed_line {
	struct dwfind_path_line shown;
	uint32_t time;
	bool is_exit;
	struct call_result result; /* Of an exit, by its text. */
};

typedef VECTOR(struct timed_line) timed_line_list;

/* Appends the lines of the call with which the trail starts. */
MUST_USE struct dwfind_error *trail_lines(const struct route *route, const struct scripts *scripts,
					  const struct trail *trail, struct call_result result,
					  timed_line_list *lines);

#endif
