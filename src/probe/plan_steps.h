/* The steps of plan_probe(). */
#ifndef PROBE_PLAN_STEPS_H
#define PROBE_PLAN_STEPS_H

#include "code/detours.h"
#include "probe/plan.h"

/* Gives a site its label, and its place or its refusal. */
MUST_USE struct dwfind_error *place_site(struct plan *plan, struct planned_site *planned);
/*
 * Moves a refused site to the neighbour that disturbs the fewest of its arguments, if one takes a
 * probe. `addresses` starts empty, and keeps two sites from sharing one.
 */
MUST_USE struct dwfind_error *place_on_detour(struct plan *plan, struct map *addresses,
					      struct planned_site *planned, struct detour *taken);
/* Whether a value that was found at one end of a detour may be another at the other end. */
bool detour_disturbs(const struct term_maker *maker, const struct detour *detour,
		     const struct value *value);

/* Sorts the accepted sites into events, and settles the arguments of each. */
MUST_USE struct dwfind_error *plan_events(struct plan *plan);

/* These say why no site is left, and why no site has a column's value. */
MUST_USE struct dwfind_error *plan_sites_failure(const struct plan *plan);
MUST_USE struct dwfind_error *column_failure(struct plan *plan, const struct planned_event *event,
					     const struct column *column);

#endif
