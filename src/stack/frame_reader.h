/* The numbers that terms come to in one frame of a stack. */
#ifndef STACK_FRAME_READER_H
#define STACK_FRAME_READER_H

#include "stack/trace.h"

struct frame_reader {
	struct trace *trace;
	struct process_reader *process;
	const struct traced_frame *frame; /* In an array that holds its callees before it. */
	/* Gives what `operand` was at the frame's entry. Where it is NULL, that is unknown. */
	bool (*entry_value)(const struct frame_reader *reader, const struct dwfind_term *operand,
			    uint64_t *number);
	void *data;
};

/* A dwfind_term_reader, whose data is a frame reader. A register that is lost gives false. */
bool frame_read_term(void *reader, const struct dwfind_term *term, uint64_t *number);

static inline bool frame_evaluate(struct frame_reader *reader, const struct dwfind_term *term,
				  uint64_t *number)
{
	return dwfind_term_evaluate(term, frame_read_term, reader, number);
}

#endif
