#include "stack/step.h"

#include "stack/expression.h"
#include "stack/go_frames.h"

struct frame {
	const struct registers *registers;
	const struct memory *memory;
	uint64_t cfa;
};

struct recovered {
	uint64_t value;
	bool has_slot;
	uint64_t slot;
};

static enum dwfind_stack_reason load(const struct frame *frame, uint64_t slot,
				     struct recovered *result)
{
	const struct arch *arch = frame->registers->arch;
	result->has_slot = true;
	result->slot = to_word(arch, slot);
	return memory_read_word(frame->memory, arch, slot, &result->value) ? DWFIND_STACK_COMPLETE
									   : DWFIND_STACK_EXHAUSTED;
}

static enum dwfind_stack_reason read_register(const struct frame *frame, uint64_t number,
					      uint64_t *value)
{
	return registers_get(frame->registers, number, value) ? DWFIND_STACK_COMPLETE
							      : DWFIND_STACK_MISSING_REGISTER;
}

static enum dwfind_stack_reason recover(const struct frame *frame, const struct cfi_rule *rule,
					struct recovered *result)
{
	enum dwfind_stack_reason failure;
	*result = (struct recovered){0};
	switch (rule->kind) {
	case CFI_OFFSET:
		return load(frame, frame->cfa + (uint64_t)rule->offset, result);
	case CFI_VAL_OFFSET:
		result->value = frame->cfa + (uint64_t)rule->offset;
		return DWFIND_STACK_COMPLETE;
	case CFI_SAME_VALUE:
		return read_register(frame, rule->target, &result->value);
	case CFI_REGISTER:
		return read_register(frame, rule->source, &result->value);
	case CFI_EXPRESSION:
	case CFI_VAL_EXPRESSION:
		failure = evaluate_expression(rule->expression, frame->registers, frame->memory,
					      &frame->cfa, &result->value);
		return failure || rule->kind == CFI_VAL_EXPRESSION
			       ? failure
			       : load(frame, result->value, result);
	default:
		return DWFIND_STACK_MISSING_REGISTER;
	}
}

static enum dwfind_stack_reason find_cfa(const struct rules *rules, struct frame *frame)
{
	if (rules->cfa.kind == CFI_VAL_EXPRESSION)
		return evaluate_expression(rules->cfa.expression, frame->registers, frame->memory,
					   NULL, &frame->cfa);
	if (rules->cfa.kind != CFI_REGISTER || read_register(frame, rules->cfa.source, &frame->cfa))
		return DWFIND_STACK_MISSING_REGISTER;
	frame->cfa += (uint64_t)rules->cfa.offset;
	return DWFIND_STACK_COMPLETE;
}

/*
 * On arm64 a frame record lies anywhere in its frame, so following one loses the stack pointer.
 * The next function with CFI says how far its own record is from the CFA.
 */
static bool find_cfa_from_record(const struct rules *rules, struct frame *frame)
{
	const struct arch *arch = frame->registers->arch;
	if (arch->frames->records != RECORDS_USUAL || rules->lacks_record ||
	    read_register(frame, (uint64_t)arch->frame_pointer, &frame->cfa))
		return false;
	VECTOR_FOREACH(rule, &rules->saved) {
		if (rule->target == arch->frame_pointer && rule->kind == CFI_OFFSET) {
			frame->cfa -= (uint64_t)rule->offset;
			return true;
		}
	}
	return false;
}

static enum dwfind_stack_reason follow_back_chain(const struct registers *callee,
						  const struct memory *memory, uint64_t *outer)
{
	uint64_t top;
	if (!registers_get(callee, (uint64_t)callee->arch->stack_pointer, &top))
		return DWFIND_STACK_MISSING_REGISTER;
	return memory_read_word(memory, callee->arch, top, outer) ? DWFIND_STACK_COMPLETE
								  : DWFIND_STACK_EXHAUSTED;
}

/* GCC's CFI for x86-64 goes on naming the slot of a register that was popped. */
static bool was_popped(const struct frame *frame, const struct recovered *recovered)
{
	uint64_t stack_pointer;
	return recovered->has_slot &&
	       !read_register(frame, (uint64_t)frame->registers->arch->stack_pointer,
			      &stack_pointer) &&
	       recovered->slot < stack_pointer;
}

/* Unless `are_all_kept`, the rest may have been saved where no rule says, or not at all. */
static void keep_callee_saved(const struct registers *callee, bool are_all_kept,
			      struct registers *caller)
{
	struct register_list saved = callee->arch->callee_saved;
	uint64_t kept = 0;
	for (size_t i = 0; i < saved.count; i++)
		if (are_all_kept || saved.items[i] == callee->arch->frame_pointer)
			kept |= UINT64_C(1) << saved.items[i];
	*caller = *callee;
	caller->known &= kept;
}

static void restore_saved(const struct rules *rules, const struct frame *frame,
			  struct registers *caller)
{
	const struct arch *arch = caller->arch;
	/* A call that pushes the return address is itself what sets the CFA apart. */
	int save_area = arch->link_register == NO_REGISTER ? 0 : arch->entry_cfa_offset;
	registers_set(caller, (uint64_t)arch->stack_pointer, frame->cfa - (uint64_t)save_area);
	VECTOR_FOREACH(rule, &rules->saved) {
		struct recovered recovered;
		if (!recover(frame, rule, &recovered))
			registers_set(caller, rule->target, recovered.value);
		else if (rule->target != arch->stack_pointer && !was_popped(frame, &recovered))
			registers_forget(caller, rule->target);
	}
}

static void undo_injection(const struct memory *memory, struct step *step)
{
	struct registers *caller = &step->caller;
	const struct arch *arch = caller->arch;
	uint64_t top, link;
	step->method = DWFIND_METHOD_SIGNAL;
	if (arch->link_register == NO_REGISTER ||
	    !registers_get(caller, (uint64_t)arch->stack_pointer, &top))
		return;
	if (memory_read_word(memory, arch, top, &link))
		registers_set(caller, (uint64_t)arch->link_register, link);
	registers_set(caller, (uint64_t)arch->stack_pointer, top + go_injection_size(arch));
}

enum dwfind_stack_reason step_by_rules(const struct rules *rules, const struct registers *callee,
				       const struct memory *memory, struct step *step)
{
	struct frame frame = {callee, memory, 0};
	step->method = rules->method;
	enum dwfind_stack_reason no_cfa = find_cfa(rules, &frame);
	if (no_cfa == DWFIND_STACK_MISSING_REGISTER && find_cfa_from_record(rules, &frame)) {
		step->method = DWFIND_METHOD_FRAME_POINTER;
		no_cfa = DWFIND_STACK_COMPLETE;
	}
	if (no_cfa == DWFIND_STACK_MISSING_REGISTER && callee->arch->frames->chained_link_offset)
		no_cfa = follow_back_chain(callee, memory, &frame.cfa);
	if (no_cfa && rules->method != DWFIND_METHOD_LINK_REGISTER)
		return no_cfa;

	struct recovered return_address;
	enum dwfind_stack_reason failure = recover(&frame, &rules->return_address, &return_address);
	if (failure)
		return failure;
	keep_callee_saved(callee, !no_cfa && !rules->saves_nothing, &step->caller);
	if (!no_cfa)
		restore_saved(rules, &frame, &step->caller);
	registers_set(&step->caller, LAYOUT_PC, return_address.value);
	step->has_slot = return_address.has_slot;
	step->slot = return_address.slot;
	if (rules->is_injected)
		undo_injection(memory, step);
	return DWFIND_STACK_COMPLETE;
}

enum dwfind_stack_reason step_by_signal_context(const struct signal_trampoline *trampoline,
						const struct registers *callee,
						const struct memory *memory, struct step *step)
{
	const struct arch *arch = callee->arch;
	uint64_t context;
	if (!registers_get(callee, (uint64_t)arch->stack_pointer, &context))
		return DWFIND_STACK_MISSING_REGISTER;
	context += trampoline->context_offset;

	*step = (struct step){.caller.arch = arch,
			      .method = DWFIND_METHOD_SIGNAL,
			      .has_slot = true,
			      .slot = context};
	for (size_t i = 0; i < trampoline->layout.count; i++) {
		uint64_t value;
		if (!memory_read_word(memory, arch, context + i * arch->address_size, &value))
			return DWFIND_STACK_EXHAUSTED;
		registers_set(&step->caller, trampoline->layout.items[i], value);
	}
	return DWFIND_STACK_COMPLETE;
}

static enum dwfind_stack_reason step_by_back_chain(const struct registers *callee,
						   const struct memory *memory, struct step *step)
{
	const struct arch *arch = callee->arch;
	uint64_t outer, return_address;
	enum dwfind_stack_reason failure = follow_back_chain(callee, memory, &outer);
	if (failure)
		return failure;
	*step = (struct step){.caller.arch = arch,
			      .method = DWFIND_METHOD_FRAME_POINTER,
			      .has_slot = true,
			      .slot = outer + arch->frames->chained_link_offset};
	if (!memory_read_word(memory, arch, step->slot, &return_address))
		return DWFIND_STACK_EXHAUSTED;
	registers_set(&step->caller, LAYOUT_PC, return_address);
	registers_set(&step->caller, (uint64_t)arch->stack_pointer, outer);
	return DWFIND_STACK_COMPLETE;
}

enum dwfind_stack_reason step_by_frame_pointer(const struct registers *callee,
					       const struct memory *memory, struct step *step)
{
	const struct arch *arch = callee->arch;
	if (arch->frames->chained_link_offset)
		return step_by_back_chain(callee, memory, step);
	uint64_t record, stack_pointer = 0, outer_record, return_address;
	registers_get(callee, (uint64_t)arch->stack_pointer, &stack_pointer);
	if (arch->frames->records == RECORDS_NONE ||
	    !registers_get(callee, (uint64_t)arch->frame_pointer, &record) ||
	    record < stack_pointer || record % arch->address_size)
		return DWFIND_STACK_MISSING_REGISTER;

	uint64_t slot = record + arch->address_size;
	if (!memory_read_word(memory, arch, record, &outer_record) ||
	    !memory_read_word(memory, arch, slot, &return_address))
		return DWFIND_STACK_EXHAUSTED;

	*step = (struct step){.caller.arch = arch,
			      .method = DWFIND_METHOD_FRAME_POINTER,
			      .has_slot = true,
			      .slot = slot};
	registers_set(&step->caller, LAYOUT_PC, return_address);
	registers_set(&step->caller, (uint64_t)arch->frame_pointer, outer_record);
	if (arch->link_register == NO_REGISTER)
		registers_set(&step->caller, (uint64_t)arch->stack_pointer,
			      slot + arch->address_size);
	return DWFIND_STACK_COMPLETE;
}
