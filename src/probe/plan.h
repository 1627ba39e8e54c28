/* Every decision on the way from the text of a probe to its definitions. */
#ifndef PROBE_PLAN_H
#define PROBE_PLAN_H

#include "probe/value.h"

#include <dwfind/probe.h>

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
	VECTOR(struct planned_argument) arguments; /* Empty where the site is refused. */
};

/* An argument of an event. */
struct column {
	struct planned_argument model; /* From a site that has the value, if any has. */
	const char *name;
	bool is_left_out;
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
	VECTOR(const struct dwfind_definition *) definitions;
	struct arena arena;
};

#define AUTO_PLAN CLEANUP(plan_release)

/*
 * Fails as dwfind_define_probe() does. On failure `plan` still holds the decisions made, so release
 * it either way. It must not move in between. `options` may be NULL.
 */
MUST_USE struct dwfind_error *plan_probe(struct dwfind_target *target, const char *text,
					 const struct dwfind_site_options *options,
					 struct plan *plan);
/* Warns of the sites that were skipped, and of the values that are lacking. */
void plan_warn(const struct plan *plan);
void plan_release(struct plan *plan);

/* The plan behind a result of dwfind_define_probe(). */
const struct plan *probe_plan(const struct dwfind_probe *probe);

#endif
