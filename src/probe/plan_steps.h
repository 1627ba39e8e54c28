/* The later steps of plan_probe(). */
#ifndef PROBE_PLAN_STEPS_H
#define PROBE_PLAN_STEPS_H

#include "probe/plan.h"

/* Sorts the accepted sites into events, and settles the arguments of each. */
MUST_USE struct dwfind_error *plan_events(struct plan *plan);
/* Writes a definition for each site of each event. */
MUST_USE struct dwfind_error *plan_definitions(struct plan *plan);

/* What a site records for a column: its own value, or one that is missing. */
struct value column_value(const struct column *column, const struct planned_site *site);

/* Whether the user named it, and not $params, $vars or a marker. */
static inline bool argument_is_named(const struct planned_argument *argument)
{
	return argument->request && argument->request->kind < REQUEST_PARAMETERS;
}

#endif
