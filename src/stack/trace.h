/* A stack under construction, and the count of what went wrong in all stacks so far. */
#ifndef STACK_TRACE_H
#define STACK_TRACE_H

#include "stack/places.h"

enum {
	MAX_STACK_FRAMES = 1 << 20,
};

struct traced_frame {
	struct dwfind_frame frame;
	const struct place *place;
};

struct trace {
	struct places places;
	VECTOR(struct traced_frame) frames;
	VECTOR(const struct dwfind_frame *) pointers;
	struct dwfind_stack stack;

	bool is_of_core;
	uint64_t stack_count;
	struct trouble_count troubles[STACK_REASONS]; /* Those that no one file is to blame for. */
};

void trace_release(struct trace *trace);

MUST_USE struct dwfind_error *trace_add(struct trace *trace, uint64_t address,
					const struct place *place, enum dwfind_frame_method method);
/* The frame added last. */
static inline struct traced_frame *trace_last(const struct trace *trace)
{
	return &trace->frames.items[trace->frames.count - 1];
}

/* Fills `stack`, which lasts until the next frame is added, and starts a new one. */
MUST_USE struct dwfind_error *trace_finish(struct trace *trace, enum dwfind_stack_reason end);

#endif
