/* The tail calls that can have led from the target of a call to the function that is running. */
#ifndef STACK_CALLS_CHAINS_H
#define STACK_CALLS_CHAINS_H

#include "stack/trace.h"

enum {
	MAX_CHAIN_ROUTINES = 64, /* That one search meets. Where the rest lead is unknown. */
};

struct chain {
	/* The run-time addresses after the jumps that all chains start with, in their order. */
	uint64_t jumps[MAX_CHAIN_ROUTINES];
	size_t count;
	bool has_gap; /* Other jumps followed, or may have. */
	/* The last jump, or with none the call, is sure to be what entered the function. */
	bool is_whole;
};

/* For a call of the run-time address `target`. Where nothing can be told, the chain is zeroed. */
MUST_USE struct dwfind_error *chain_to_frame(struct trace *trace, uint64_t target,
					     const struct traced_frame *callee,
					     struct chain *chain);

/* Whether `caller`, the next frame, stands after a call, with no frame known to be between. */
bool is_called_from(const struct traced_frame *callee, const struct traced_frame *caller);

#endif
