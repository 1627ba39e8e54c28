/* The stepper: which way to each caller, what to trust, and when to stop. */
#ifndef STACK_WALK_H
#define STACK_WALK_H

#include "stack/machine.h"
#include "stack/trace.h"

/* Adds the thread's frames to the trace, and finishes its stack. */
MUST_USE struct dwfind_error *walk_stack(struct trace *trace, const struct thread *thread);

/*
 * Whether the link register shows the CFI of `callee` to be wrong: it leads back into the same
 * function, at a call where that function claims to have saved nothing.
 */
static inline bool is_stale_link(const struct place *callee, const struct place *caller)
{
	return caller->rules.trouble == DWFIND_STACK_BAD_CFI && callee->rules.fde &&
	       caller->rules.fde == callee->rules.fde;
}

#endif
