/* The threads and address spaces of a recorded machine, followed through its records. */
#ifndef STACK_PERF_PERF_TASKS_H
#define STACK_PERF_PERF_TASKS_H

#include "stack/mappings.h"
#include "stack/perf/perf_header.h"

enum {
	TASK_COMMAND_SIZE = 16,
};

/* A thread. The one whose tid is the pid also stands for the process, even after it has exited. */
struct task {
	char command[TASK_COMMAND_SIZE];
	bool is_alive;
	size_t live_threads;
	struct address_space space;
};

/* A zeroed table is empty. */
struct tasks {
	struct map by_tid;
	struct address_space kernel_space;
	struct arena arena;
};

void tasks_release(struct tasks *tasks);

/* Follows an mmap, ksymbol, comm, fork or exit record, and passes over any other. */
MUST_USE struct dwfind_error *tasks_follow(struct tasks *tasks, struct modules *modules,
					   const struct perf_header *header,
					   const struct perf_record *record);

/* NULL where it is unknown. */
const char *tasks_command(const struct tasks *tasks, int32_t tid);
/* Empty where it is unknown. */
const struct address_space *tasks_space(const struct tasks *tasks, int32_t pid);

#endif
