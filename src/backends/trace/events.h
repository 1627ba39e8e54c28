/*
 * The kernel's events of a trace. Each address gets one, however many sites lie there: that costs
 * one record, and leaves their order to the trace.
 */
#ifndef BACKENDS_TRACE_EVENTS_H
#define BACKENDS_TRACE_EVENTS_H

#include "backends/trace/instance.h"
#include "backends/trace/traced_probe.h"

struct trace_event {
	VECTOR(struct traced_site *) sites; /* By role. */
	bool is_return;
	const struct dwfind_event *definition;
	const char *filter; /* May be NULL. */
};

struct trace_events {
	VECTOR(struct trace_event *) all;
	struct map by_place;
	struct map by_type; /* Once they are armed. */
	struct arena arena;
};

/* The probe gets no more sites, and lasts as long as the events. */
MUST_USE struct dwfind_error *events_take_sites(struct trace_events *events,
						struct traced_probe *probe);
/* Gives each its fields, its line and its filter. */
MUST_USE struct dwfind_error *events_define(struct trace_events *events,
					    const struct trace_instance *instance);
/* Stops early once `*is_stopped` is set. */
MUST_USE struct dwfind_error *events_arm(struct trace_events *events,
					 const struct trace_instance *instance,
					 const volatile sig_atomic_t *is_stopped);
void events_release(struct trace_events *events);

#endif
