/* A stack under construction, and the count of what went wrong in all stacks so far. */
#ifndef STACK_TRACE_H
#define STACK_TRACE_H

#include "stack/calls/routines.h"
#include "stack/thread.h"

enum {
	MAX_STACK_FRAMES = 1 << 20,
};

struct traced_frame {
	struct dwfind_frame frame;
	const struct place *place;
	uint64_t known;	       /* Its registers, as struct registers has it. */
	size_t first_register; /* Where the values of those start among the trace's. */
};

typedef VECTOR(struct traced_frame) traced_frame_list;

static inline bool frame_has_image(const struct traced_frame *traced)
{
	return traced->place->address != 0;
}

static inline bool frame_is_at_return(const struct traced_frame *traced)
{
	return traced->frame.method != DWFIND_METHOD_REGISTERS &&
	       traced->frame.method != DWFIND_METHOD_SIGNAL;
}

/* The link address that the frame's function, line and variables are looked up by. */
static inline uint64_t frame_lookup_address(const struct traced_frame *traced)
{
	return traced->place->lookup_address;
}

struct trace {
	struct places places;
	struct routines routines;
	traced_frame_list frames;
	VECTOR(const struct dwfind_frame *) pointers;
	struct dwfind_stack stack;

	/* Of the latest stack that was walked, which left `stack_count` at `walked_count`. */
	struct thread thread;
	const struct arch *arch;
	VECTOR(uint64_t) registers;
	uint64_t thread_pointer;
	uint64_t walked_count;
	struct memory_copy stack_copy; /* For the thread's memory, where it has no other home. */

	bool is_of_core;
	bool is_rehearsal; /* A walk only reads its memory, and leaves no stack. */
	uint64_t stack_count;
	struct trouble_count troubles[STACK_REASONS]; /* Those that no one file is to blame for. */
};

void trace_release(struct trace *trace);

MUST_USE struct dwfind_error *trace_add(struct trace *trace, uint64_t address,
					const struct place *place, enum dwfind_frame_method method);
/* Gives them to the frame added last. */
MUST_USE struct dwfind_error *trace_keep_registers(struct trace *trace,
						   const struct registers *registers);
/* The frame added last. */
static inline struct traced_frame *trace_last(const struct trace *trace)
{
	return &trace->frames.items[trace->frames.count - 1];
}

/* Fills `stack`, and leaves its frames in `frames.items`, until the next frame is added. It also
 * starts a new one. */
MUST_USE struct dwfind_error *trace_finish(struct trace *trace, enum dwfind_stack_reason end);

#endif
