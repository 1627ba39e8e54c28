/* The later steps of plan_probe(). */
#ifndef PROBE_PLAN_STEPS_H
#define PROBE_PLAN_STEPS_H

#include "probe/plan.h"

/* Sorts the accepted sites into events, and settles the arguments of each. */
MUST_USE struct dwfind_error *plan_events(struct plan *plan);

/* These say why no site is left, and why no site has a column's value. */
MUST_USE struct dwfind_error *plan_sites_failure(const struct plan *plan);
MUST_USE struct dwfind_error *column_failure(struct plan *plan, const struct planned_event *event,
					     const struct column *column);

#endif
