/* Every decision on the way from the text of a probe to its events, for any back end. */
#ifndef PROBE_PLAN_H
#define PROBE_PLAN_H

#include "probe/value.h"

/* One value that is asked for at one site. $params and $vars ask for several. */
struct planned_argument {
	const struct argument_request *request; /* NULL for an operand of a marker. */
	const char *expression;
	const char *name; /* Not yet unique. NULL for a raw fetch that the kernel will name. */
	unsigned repeat;  /* Counts the earlier variables of this name, in a parameter pack. */
	struct value value;
};

struct planned_site {
	struct site *site;
	const char *label;   /* SYMBOL+N or an address, for messages. */
	const char *place;   /* As tracefs takes it; NULL where the site is refused. */
	const char *refusal; /* A clause, as is `warning`. */
	const char *warning;
	bool may_move;			     /* It is refused only for its instruction. */
	const struct dwfind_term *condition; /* Of a branch site: 1 for the hits that count. */
	VECTOR(struct planned_argument) arguments; /* Empty where the site is refused. */
};

/* An argument of an event. */
struct column {
	struct planned_argument model; /* From a site that has the value, if any has. */
	const char *name;
	bool is_left_out;
	const char *excess; /* The limit that it would pass, where that is why. */
};

struct planned_event {
	const char *group;
	const char *name;
	bool is_for_other_types; /* Another event has the sites where they differ. */
	VECTOR(const struct planned_site *) sites;
	VECTOR(struct column) columns;
};

struct plan {
	struct probe_request request;
	struct site_set set;
	VECTOR(struct planned_site) sites; /* One for each site of the set, as far as it got. */
	VECTOR(struct planned_event) events;
	struct value_source source;
	struct arena arena;
};

#define AUTO_PLAN CLEANUP(plan_release)

/*
 * Fails as dwfind_define_probe() does. On failure `plan` still holds the decisions made, so release
 * it either way. It must not move in between. `options` may be NULL.
 */
MUST_USE struct dwfind_error *plan_probe(struct dwfind_target *target, const char *text,
					 const struct dwfind_site_options *options,
					 const struct backend *backend, struct plan *plan);
/* The same, for a zeroed plan and a request that outlasts it. Its condition is not looked at. */
MUST_USE struct dwfind_error *plan_request(struct dwfind_target *target,
					   const struct probe_request *request,
					   const struct dwfind_site_options *options,
					   const struct backend *backend, struct plan *plan);
/* Fails as the plan would have if this request of its own were not optional. */
MUST_USE struct dwfind_error *plan_check_request(struct plan *plan,
						 const struct argument_request *request);
/* Gives the set its caveats and skipped sites, of which the handler hears too. */
MUST_USE struct dwfind_error *plan_warn(struct plan *plan);
void plan_release(struct plan *plan);

/* NULL where the site's function has no such variable for $params or $vars. */
struct planned_argument *site_argument(const struct planned_site *site,
				       const struct column *column);
/* What a site records for a column: its own value, or one that is missing. */
const struct value *column_value(const struct column *column, const struct planned_site *site);

/* Whether the user named it, and not $params, $vars or a marker. */
static inline bool argument_is_named(const struct planned_argument *argument)
{
	return argument->request && argument->request->kind < REQUEST_PARAMETERS;
}

#endif
