/* One probe of a trace, from its text to the sites that listen for it. */
#ifndef BACKENDS_TRACE_TRACED_PROBE_H
#define BACKENDS_TRACE_TRACED_PROBE_H

#include "backends/trace/condition.h"
#include "points/replay/replay.h"
#include "probe/plan.h"

#include <dwfind/trace.h>

#define NO_REQUEST SIZE_MAX

/* The sites at one address hear of a hit in this order. */
enum site_role {
	ROLE_ENTRY, /* Opens a call, and keeps its record for the exit. */
	ROLE_HIT,
	ROLE_STEP, /* Adds a step to the open call. */
	ROLE_EXIT, /* A hit that ends a call. */
};

/* An argument, or an operand of the condition, at one site. */
struct traced_value {
	const char *name;
	size_t request;		   /* Its index among the probe's, or NO_REQUEST for a marker's. */
	const struct value *value; /* NULL where the site lacks it. */
};

struct traced_site {
	enum site_role role;
	struct traced_probe *probe;
	struct plan *plan;
	const struct site *site;
	const char *place;
	const char *event;
	/* Any of these terms may be NULL. */
	const struct dwfind_term *branch;    /* 1 for the hits that count. */
	const struct dwfind_term *goroutine; /* Stands in for the thread. */
	const struct dwfind_term *frame;
	const struct dwfind_term *number; /* Of a step, as is `label`. */
	const void *label;
	const void *function;		    /* The same at an entry and at its exits. */
	VECTOR(struct traced_value) values; /* In the order of their requests. */
	struct dwfind_count *count;
	const struct fields *fields; /* Those of its event, once that is made. */
	size_t fields_start;
};

struct traced_probe {
	/* The arguments, and after them the operands of the condition. */
	request_list requests;
	size_t shown_count;
	struct condition_node *condition; /* May be NULL. */
	struct plan plan;
	struct plan entry_plan; /* Of a paired exit: its parameters are read here. */
	bool has_paths;
	bool has_inlined_paths;
	struct replay *replay;
	VECTOR(struct traced_site) sites;
	VECTOR(struct dwfind_count *) counts;
	struct map functions, counters; /* By text that tells one from the others. */
	struct arena arena;
};

static inline bool traced_value_is_shown(const struct traced_probe *probe,
					 const struct traced_value *value)
{
	return value->request < probe->shown_count || value->request == NO_REQUEST;
}

/* Release the probe either way. It must not move in between. */
MUST_USE struct dwfind_error *traced_probe_plan(struct dwfind_target *target, const char *text,
						const char *const *all, enum dwfind_trace_mode mode,
						const struct dwfind_site_options *options,
						struct traced_probe *probe);
void traced_probe_release(struct traced_probe *probe);

#endif
