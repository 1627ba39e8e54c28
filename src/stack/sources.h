/* The kinds of input that hold stacks. Errors do not name the input: the reader adds that. */
#ifndef STACK_SOURCES_H
#define STACK_SOURCES_H

#include "stack/perf/perf_file.h"
#include "stack/trace.h"

#include <dwfind/stack.h>

struct stack_input {
	int fd;	    /* Seekable, unless it is a recording in pipe mode. */
	int folder; /* The recording that `fd` is the first file of, or -1. */
	pid_t pid;  /* Of a running process, which has neither. */
	const char *name;
	uint8_t head[PERF_HEAD_SIZE]; /* Its first bytes, which are already read. */
	struct trace *trace;
};

struct stack_source {
	/* `*state` is to be closed also after a failure, unless it is NULL. */
	struct dwfind_error *(*open)(const struct stack_input *input, void **state);
	/* Leaves the sample zeroed at the end, where it also warns of damage to the input. */
	struct dwfind_error *(*next)(void *state, struct dwfind_sample *sample);
	void (*close)(void *state);
};

extern const struct stack_source core_source;
extern const struct stack_source live_source;
extern const struct stack_source recording_source;

#endif
