/* A call's result as evidence of the `return` that gave it, and the other way round. */
#ifndef POINTS_REPLAY_RESULTS_H
#define POINTS_REPLAY_RESULTS_H

#include "points/replay/replay.h"
#include "points/replay/runs.h"

/* Known where the statement is a `return` of a literal or an errno. */
struct call_result returned_constant(const struct statement_graph *graph, uint32_t statement);

/*
 * `runs` end with a call's. Where its `return` is in doubt or gives another value, and just one
 * fits the result, they are changed to end with that. A `return` that does not fit is doubted.
 */
MUST_USE struct dwfind_error *heed_result(const struct statement_graph *graph,
					  struct call_result result, timed_run_list *runs);

#endif
