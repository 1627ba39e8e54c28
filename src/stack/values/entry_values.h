/* What a function was passed, from the call site in its caller. That may be an entry value too. */
#ifndef STACK_VALUES_ENTRY_VALUES_H
#define STACK_VALUES_ENTRY_VALUES_H

#include "stack/frame_reader.h"

/* Those found so far in the finished stack of `trace`. With no more than that set, it is empty. */
struct entry_values {
	struct trace *trace;
	struct arena arena;
	struct map found;
};

/* Leaves it empty, for the next stack. */
void entry_values_release(struct entry_values *values);

/* A reader for a frame of the stack, which knows its entry values. Errors go to `process`. */
struct frame_reader reader_with_entry_values(struct entry_values *values,
					     struct process_reader *process,
					     const struct traced_frame *frame);

#endif
