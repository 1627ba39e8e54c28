/* The ways to get a caller's registers from its callee's. */
#ifndef STACK_STEP_H
#define STACK_STEP_H

#include "stack/machine.h"
#include "stack/rules.h"

struct step {
	struct registers caller;
	enum dwfind_frame_method method;
	/* Where the return address was read, unless it came from a register. */
	bool has_slot;
	uint64_t slot;
};

/* Each gives COMPLETE, or why it cannot. */
enum dwfind_stack_reason step_by_rules(const struct rules *rules, const struct registers *callee,
				       const struct memory *memory, struct step *step);
enum dwfind_stack_reason step_by_signal_context(const struct signal_trampoline *trampoline,
						const struct registers *callee,
						const struct memory *memory, struct step *step);
enum dwfind_stack_reason step_by_frame_pointer(const struct registers *callee,
					       const struct memory *memory, struct step *step);

#endif
