/*
 * A trace instance, and the group of events that bears its name. The kernel removes no instance in
 * which a file is open, so that tells a living trace from one that was killed.
 */
#ifndef BACKENDS_TRACE_INSTANCE_H
#define BACKENDS_TRACE_INSTANCE_H

#include "backends/tracefs/tracing.h"
#include "base/context.h"

#include <signal.h>

struct trace_instance {
	char name[sizeof("dwfind_4294967295_ffffffff")];
	const char *tag;	      /* The random end of the name. */
	struct tracefs_instance *top; /* Where events are defined. */
	struct tracefs_instance *own; /* NULL while the instance does not exist. */
	int keeper;
	volatile sig_atomic_t on_switch;
};

/* Only chooses the name. */
void instance_init(struct trace_instance *instance);
/* First removes what killed traces have left. */
MUST_USE struct dwfind_error *instance_create(struct trace_instance *instance,
					      struct dwfind_context *context);
/* Writes to a file of the instance. */
MUST_USE PRINTF_LIKE(3, 4) struct dwfind_error *instance_set(const struct trace_instance *instance,
							     const char *file, const char *format,
							     ...);
/* Ends the recording. Safe in a signal handler. */
void instance_turn_off(const struct trace_instance *instance);
/* How often the kernel could not run a kprobe of the group. */
uint64_t instance_count_missed(const struct trace_instance *instance);
/* Also removes the group. No other file of the instance may be open. */
MUST_USE struct dwfind_error *instance_remove(struct trace_instance *instance);

#endif
