/*
 * Whose hits count, and what a thread is called. A record has only the thread's ID, and /proc is
 * too late for a short life, so the kernel's events for new and renamed tasks are followed.
 */
#ifndef BACKENDS_TRACE_TRACEES_H
#define BACKENDS_TRACE_TRACEES_H

#include "backends/trace/layout.h"
#include "backends/trace/ring.h"

enum {
	TASK_NAME_SIZE = 16,
};

struct task {
	pid_t tid;
	pid_t pid; /* -1 where unknown. */
	bool is_known;
	char name[TASK_NAME_SIZE];
};

struct tracees {
	struct task *table;
	struct layout birth, renaming;
	pid_t own_tid; /* As the kernel knows it, which in a PID namespace is not as /proc does. */
	pid_t own_pid; /* 0 in such a namespace. */
	pid_t only_pid;
	bool awaits_exec;
	uint64_t clock_offset; /* From the caller's monotonic clock to the kernel's. */
};

/* Chooses the process `pid`, the caller's next child, or with neither all but the caller. */
MUST_USE struct dwfind_error *tracees_open(const struct trace_instance *instance, struct ring *ring,
					   pid_t pid, bool has_command, struct tracees *tracees);
/* With no command: learns of the threads that there are, once the recording has begun. */
MUST_USE struct dwfind_error *tracees_look_around(const struct tracees *tracees);
/* Once the command has been started. */
MUST_USE struct dwfind_error *tracees_leave_out_caller(const struct tracees *tracees,
						       const struct trace_instance *instance);
/* Takes any record that is no probe's. */
void tracees_follow(struct tracees *tracees, struct bytes record);
/* NULL for a thread that is not traced. It lasts until the next call. */
const struct task *tracees_find(struct tracees *tracees, pid_t tid);
/* The time now, on the clock of the records. */
uint64_t tracees_now(const struct tracees *tracees);
void tracees_release(struct tracees *tracees);

#endif
