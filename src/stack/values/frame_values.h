/* The arguments and locals of a stack's frames, read on demand. */
#ifndef STACK_VALUES_FRAME_VALUES_H
#define STACK_VALUES_FRAME_VALUES_H

#include "stack/values/entry_values.h"
#include "stack/values/frame_views.h"

/* It serves one trace. A zeroed one is empty. */
struct frame_values {
	struct frame_views views;
	struct entry_values entry_values;
	uint64_t stack_count; /* Tells the stack that those are of. */
	struct arena arena;
	struct dwfind_frame_values latest;
};

void frame_values_release(struct frame_values *values);

/* For the trace's finished stack, as dwfind_stack_reader_values() has it. */
MUST_USE struct dwfind_error *frame_values_read(struct frame_values *values, struct trace *trace,
						size_t index, const struct dwfind_code *code,
						const struct dwfind_frame_values **result);

#endif
