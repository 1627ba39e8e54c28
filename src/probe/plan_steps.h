/* The later steps of plan_probe(). */
#ifndef PROBE_PLAN_STEPS_H
#define PROBE_PLAN_STEPS_H

#include "probe/plan.h"

#define EVENT_LIMITS                                                                               \
	"tracefs takes 128 arguments, 3072 bytes of values and a line of 4094 characters"

/* Sorts the accepted sites into events, and settles the arguments of each. */
MUST_USE struct dwfind_error *plan_events(struct plan *plan);
/* Writes a definition for each site of each event. */
MUST_USE struct dwfind_error *plan_definitions(struct plan *plan);

/* These say why no site is left, and why no site has a column's value. */
MUST_USE struct dwfind_error *plan_sites_failure(const struct plan *plan);
MUST_USE struct dwfind_error *column_failure(const struct plan *plan,
					     const struct planned_event *event,
					     const struct column *column);

/* NULL where the site's function has no such variable for $params or $vars. */
const struct planned_argument *site_argument(const struct planned_site *site,
					     const struct column *column);
/* What a site records for a column: its own value, or one that is missing. */
struct value column_value(const struct column *column, const struct planned_site *site);

/* Whether the user named it, and not $params, $vars or a marker. */
static inline bool argument_is_named(const struct planned_argument *argument)
{
	return argument->request && argument->request->kind < REQUEST_PARAMETERS;
}

#endif
