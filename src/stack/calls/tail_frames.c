#include "stack/calls/tail_frames.h"

#include "stack/calls/chains.h"
#include "stack/frame_reader.h"

static struct dwfind_error *find_chain(struct trace *trace, const struct traced_frame *callee,
				       const struct traced_frame *caller, struct chain *chain)
{
	const struct call *call;
	uint64_t target;
	chain->count = 0;
	chain->has_gap = false;
	if (!is_called_from(callee, caller))
		return NULL;
	TRY(call_before(&trace->routines, caller->place, &call));
	struct process_reader process = {.modules = &trace->places.modules, &trace->thread};
	struct frame_reader reader = {.trace = trace, &process, caller};
	bool is_known = frame_evaluate(&reader, call->target, &target);
	TRY(process.error);
	return is_known ? chain_to_frame(trace, target, callee, chain) : NULL;
}

/* Such a frame has no registers: the callee took over them and its part of the stack. */
static struct dwfind_error *add_chain(struct trace *trace, const struct chain *chain)
{
	if (chain->has_gap)
		trace_last(trace)->frame.gap = DWFIND_STACK_TAIL_CALLS;
	for (size_t i = chain->count; i-- > 0 && trace->frames.count < MAX_STACK_FRAMES;) {
		const struct place *place;
		TRY(place_at(&trace->places, trace->thread.space, chain->jumps[i], true, &place));
		TRY(trace_add(trace, chain->jumps[i], place, DWFIND_METHOD_TAIL_CALL));
	}
	return NULL;
}

struct dwfind_error *restore_tail_frames(struct trace *trace)
{
	AUTO_VECTOR traced_frame_list walked = trace->frames;
	trace->frames = (traced_frame_list){0};
	VECTOR_FOREACH(frame, &walked) {
		struct chain chain;
		if (frame > walked.items) {
			TRY(find_chain(trace, frame - 1, frame, &chain));
			TRY(add_chain(trace, &chain));
		}
		TRY(VECTOR_PUSH(&trace->frames, *frame));
	}
	return NULL;
}
