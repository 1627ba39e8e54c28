/* The files of the mounted tracefs, through libtracefs. */
#ifndef BACKENDS_TRACEFS_TRACING_H
#define BACKENDS_TRACEFS_TRACING_H

#include "backends/tracefs/event_list.h"
#include "kernel/profile.h"

struct tracefs_instance;

#define AUTO_TRACING CLEANUP(tracing_release)

/* Fails with REFUSED, saying what is needed, where tracefs is not mounted or cannot be entered. */
MUST_USE struct dwfind_error *tracing_open(struct tracefs_instance **tracing);
void tracing_release(struct tracefs_instance **tracing);
const char *tracing_folder(struct tracefs_instance *tracing);

/* Knows nothing where the README cannot be read. */
struct kernel_profile tracing_profile(struct tracefs_instance *tracing);

/* Appends all kprobes, then all uprobes, and then the fprobes and the probes on tracepoints. */
MUST_USE struct dwfind_error *tracing_read(struct tracefs_instance *tracing,
					   struct event_list *list);
/* Also true of a tracepoint, or of a dynamic event of another kind. */
bool tracing_has_event(struct tracefs_instance *tracing, const char *group, const char *name);
bool tracing_is_enabled(struct tracefs_instance *tracing, const struct dwfind_event *event);

/* Adds one line. A failure has the kernel's reason, and sets `number` to its errno. */
MUST_USE struct dwfind_error *tracing_add(struct tracefs_instance *tracing,
					  const struct dwfind_event *event, int *number);
/* Deletes the event with all of its lines. One that is already gone is no failure. */
MUST_USE struct dwfind_error *tracing_delete(struct tracefs_instance *tracing,
					     const struct dwfind_event *event);

#endif
