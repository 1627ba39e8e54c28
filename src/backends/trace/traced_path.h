/* The paths of calls: the probes that a replay asks for as steps, and those steps as its hits. */
#ifndef BACKENDS_TRACE_TRACED_PATH_H
#define BACKENDS_TRACE_TRACED_PATH_H

#include "backends/trace/calls.h"
#include "backends/trace/traced_probe.h"

/* Refuses a point that is no whole function, and adds the result to the probe's requests. */
MUST_USE struct dwfind_error *path_prepare(struct traced_probe *probe, const struct point *point);
/* Once the entries are planned: POINT_EXIT, or POINT_RETURN to wait for tail calls. */
MUST_USE struct dwfind_error *path_choose_end(struct traced_probe *probe, enum point_kind *end);
/* Once the exits are planned too. */
MUST_USE struct dwfind_error *path_add_steps(struct traced_probe *probe);

/* Whether a request is for the result of a path, which its `return` may tell where no site does. */
bool path_may_give(const struct traced_probe *probe, size_t request);

/* Gives the hit its path, and a result if it has none yet. `call` may be NULL. */
MUST_USE struct dwfind_error *path_of_call(const struct traced_site *exit, const struct call *call,
					   struct arena *arena, struct dwfind_hit *hit);

#endif
