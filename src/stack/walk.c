#include "stack/walk.h"

#include "base/symbol_spelling.h"
#include "stack/calls/tail_frames.h"
#include "stack/step.h"

enum {
	MAX_STACK_SWITCHES = 32,
	NULL_PAGE_SIZE = 4096,
	LONGEST_TRAMPOLINE = 16,
};

/* The slots that return addresses were read from, on one stack. */
struct slot_range {
	uint64_t low;
	uint64_t high;
};

struct walk {
	struct trace *trace;
	const struct thread *thread;

	/* The frame reached so far. */
	struct registers registers;
	const struct place *place;
	bool is_interrupted; /* It is the innermost, or a signal stopped it. */
	bool came_from_register;

	struct slot_range ranges[MAX_STACK_SWITCHES];
	size_t range_count;
};

/* A step that may be taken, if there is no `failure`. */
struct attempt {
	enum dwfind_stack_reason failure;
	struct step step;
	const struct place *place;
};

/*
 * True recursion reads each return address from a new slot, and a false duplicate does not. That
 * also ends every walk. Signals and coroutines switch stacks, so a slot may be lower than the last.
 */
static bool is_new_slot(const struct walk *walk, const struct step *step)
{
	if (!step->has_slot)
		return walk->is_interrupted ||
		       (!walk->came_from_register && step->caller.pc != walk->registers.pc);
	for (size_t i = 0; i < walk->range_count; i++)
		if (step->slot >= walk->ranges[i].low && step->slot <= walk->ranges[i].high)
			return false;
	if (!walk->range_count || step->slot > walk->ranges[walk->range_count - 1].high)
		return true;
	return (step->method != DWFIND_METHOD_FRAME_POINTER ||
		walk->place->rules.has_switched_stacks) &&
	       walk->range_count < MAX_STACK_SWITCHES;
}

static void use_slot(struct walk *walk, const struct step *step)
{
	struct slot_range *last = walk->range_count ? &walk->ranges[walk->range_count - 1] : NULL;
	bool may_switch = step->method == DWFIND_METHOD_SIGNAL || walk->is_interrupted ||
			  walk->place->rules.has_switched_stacks;
	if (last && step->slot > last->high &&
	    (!may_switch || walk->range_count == MAX_STACK_SWITCHES))
		last->high = step->slot;
	else
		walk->ranges[walk->range_count++] = (struct slot_range){step->slot, step->slot};
}

/* Looks the caller up, and refuses one that cannot be true. */
static struct dwfind_error *examine(struct walk *walk, struct attempt *attempt)
{
	if (attempt->failure)
		return NULL;
	struct step *step = &attempt->step;
	const struct address_space *space = walk->thread->space;
	bool is_return = step->method != DWFIND_METHOD_SIGNAL;
	if (is_return)
		step->caller.pc = space_plain_address(space, step->caller.arch, step->caller.pc);
	TRY(place_at(&walk->trace->places, space, step->caller.pc, is_return, &attempt->place));
	if (!is_new_slot(walk, step) || (step->method == DWFIND_METHOD_LINK_REGISTER &&
					 is_stale_link(walk->place, attempt->place)))
		attempt->failure = DWFIND_STACK_BAD_CFI;
	return NULL;
}

/* The same for a step that rests on a guess, which must at least lead to code. */
static struct dwfind_error *examine_guess(struct walk *walk, struct attempt *attempt)
{
	TRY(examine(walk, attempt));
	if (attempt->failure || !attempt->place->module)
		attempt->failure = walk->place->rules.trouble ? walk->place->rules.trouble
							      : DWFIND_STACK_BAD_CFI;
	return NULL;
}

static struct dwfind_error *try_rules(struct walk *walk, const struct rules *rules,
				      struct attempt *attempt)
{
	attempt->failure =
		step_by_rules(rules, &walk->registers, &walk->thread->memory, &attempt->step);
	return rules == &walk->place->rules ? examine(walk, attempt) : examine_guess(walk, attempt);
}

static void try_context(struct walk *walk, const struct signal_trampoline *trampoline,
			struct attempt *attempt)
{
	attempt->failure = step_by_signal_context(trampoline, &walk->registers,
						  &walk->thread->memory, &attempt->step);
}

static const struct signal_trampoline *trampoline_in_memory(const struct walk *walk)
{
	const struct memory *memory = &walk->thread->memory;
	uint8_t code[LONGEST_TRAMPOLINE];
	if (!memory->read(memory->data, walk->registers.pc, code, sizeof(code)))
		return NULL;
	return find_trampoline(walk->registers.arch, (struct bytes){code, sizeof(code)});
}

/* The vDSO calls no other code, so a return into it from outside is from a signal handler. */
static bool is_return_into_vdso(const struct walk *walk)
{
	const struct module *module = walk->place->module;
	return !walk->is_interrupted && module && module->kind == MODULE_VDSO &&
	       trace_last(walk->trace)[-1].place->module != module;
}

/* Whether a caller in no code is a wild call, which has left its return address as at an entry. */
static struct dwfind_error *leads_back_to_code(struct walk *walk, const struct registers *registers,
					       bool *does)
{
	struct rules rules = rules_at_entry(registers->arch);
	struct step step;
	const struct place *place;
	*does = false;
	if (step_by_rules(&rules, registers, &walk->thread->memory, &step))
		return NULL;
	const struct address_space *space = walk->thread->space;
	TRY(place_at(&walk->trace->places, space,
		     space_plain_address(space, registers->arch, step.caller.pc), true, &place));
	*does = place->module && place->module != walk->place->module;
	return NULL;
}

/* With no code to tell the kind of context, the interrupted registers must make sense. */
static struct dwfind_error *guess_context(struct walk *walk,
					  const struct signal_trampoline *trampoline,
					  struct attempt *attempt)
{
	try_context(walk, trampoline, attempt);
	TRY(examine(walk, attempt));
	bool is_sound = !attempt->failure && attempt->place->module;
	if (!attempt->failure && !is_sound)
		TRY(leads_back_to_code(walk, &attempt->step.caller, &is_sound));
	if (!is_sound)
		attempt->failure = walk->place->rules.trouble;
	return NULL;
}

/* For a trampoline that no file holds. */
static struct dwfind_error *try_unseen_trampoline(struct walk *walk, struct attempt *attempt)
{
	const struct signal_trampoline *trampoline = trampoline_in_memory(walk);
	if (trampoline) {
		try_context(walk, trampoline, attempt);
		return examine(walk, attempt);
	}
	const struct arch_frames *frames = walk->registers.arch->frames;
	for (size_t i = 0;
	     attempt->failure && i < frames->trampoline_count && is_return_into_vdso(walk); i++)
		TRY(guess_context(walk, &frames->trampolines[i], attempt));
	return NULL;
}

static bool is_wild_call(const struct walk *walk)
{
	return walk->is_interrupted && !walk->place->module &&
	       (walk->thread->has_all_mappings || walk->registers.pc < NULL_PAGE_SIZE);
}

static struct dwfind_error *try_without_frame_pointer(struct walk *walk, struct attempt *attempt)
{
	const struct place *place = walk->place;
	attempt->failure = place->rules.trouble;
	if (place->rules.trampoline) {
		try_context(walk, place->rules.trampoline, attempt);
		return examine(walk, attempt);
	}
	if (!place->rules.trouble)
		return try_rules(walk, &place->rules, attempt);
	if (is_wild_call(walk)) {
		struct rules rules = rules_at_entry(walk->registers.arch);
		return try_rules(walk, &rules, attempt);
	}
	bool is_known = place->module && (place->module->image || place->code->symbol);
	return is_known ? NULL : try_unseen_trampoline(walk, attempt);
}

static bool may_use_frame_pointer(const struct walk *walk, enum dwfind_stack_reason failure)
{
	/* Where most code keeps no record, finding the file is the one way to a true stack. */
	if (failure == DWFIND_STACK_MISSING_FILE)
		return walk->registers.arch->frames->records == RECORDS_USUAL ||
		       walk->registers.arch->frames->chained_link_offset ||
		       walk->place->module->kind == MODULE_VDSO;
	return failure == DWFIND_STACK_NO_CFI || failure == DWFIND_STACK_BAD_CFI;
}

static struct dwfind_error *find_caller(struct walk *walk, struct attempt *attempt)
{
	TRY(try_without_frame_pointer(walk, attempt));
	enum dwfind_stack_reason failure = attempt->failure;
	if (!may_use_frame_pointer(walk, failure))
		return NULL;
	if (walk->place->rules.has_switched_stacks)
		registers_forget(&walk->registers, (uint64_t)walk->registers.arch->stack_pointer);
	attempt->failure =
		step_by_frame_pointer(&walk->registers, &walk->thread->memory, &attempt->step);
	TRY(examine_guess(walk, attempt));
	if (!attempt->failure)
		trace_last(walk->trace)->frame.gap = failure;
	return NULL;
}

static struct dwfind_error *advance(struct walk *walk, const struct attempt *attempt)
{
	const struct step *step = &attempt->step;
	if (step->has_slot)
		use_slot(walk, step);
	if (step->method == DWFIND_METHOD_SIGNAL && !walk->place->rules.is_injected)
		trace_last(walk->trace)->frame.is_signal_trampoline = true;
	walk->registers = step->caller;
	walk->place = attempt->place;
	walk->is_interrupted = step->method == DWFIND_METHOD_SIGNAL;
	walk->came_from_register = !step->has_slot;
	TRY(trace_add(walk->trace, step->caller.pc, attempt->place, step->method));
	return trace_keep_registers(walk->trace, &walk->registers);
}

/* The functions of C libraries that are entered by a jump, with the return address cleared. */
static bool is_started_by_jump(const char *symbol)
{
	static const char *const names[] = {
		"_start",     "__start_context",   "__startcontext",	     "_start_c",
		"_dlstart_c", "__libc_start_main", "__libc_start_main_impl", "generic_start_main",
	};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (is_made_from(symbol, names[i]))
			return true;
	return false;
}

/*
 * Start-up code marks the outermost frame with a return address of zero. In the stack slot of any
 * other function, zero is what overwrote the true one. After a signal it is a null call.
 */
static bool marks_outermost(const struct walk *walk, const struct step *step)
{
	if (step->caller.pc || step->method == DWFIND_METHOD_SIGNAL)
		return false;
	const struct dwfind_code *code = walk->place->code;
	bool is_assembly =
		code->file && (ends_with(code->file, ".S") || ends_with(code->file, ".s"));
	return !step->has_slot || is_assembly || (code->symbol && is_started_by_jump(code->symbol));
}

static bool is_outermost(const struct walk *walk)
{
	const struct rules *rules = &walk->place->rules;
	uint64_t result;
	return rules->is_outermost || rules->has_left_caller ||
	       (rules->is_outermost_in_child &&
		registers_get(&walk->registers, (uint64_t)walk->registers.arch->return_value,
			      &result) &&
		result == 0);
}

static struct dwfind_error *add_callers(struct walk *walk, enum dwfind_stack_reason *end)
{
	while (!is_outermost(walk)) {
		struct attempt attempt = {.failure = DWFIND_STACK_TOO_DEEP};
		if (walk->trace->frames.count < MAX_STACK_FRAMES)
			TRY(find_caller(walk, &attempt));
		*end = attempt.failure;
		if (*end || marks_outermost(walk, &attempt.step))
			break;
		TRY(advance(walk, &attempt));
	}
	return NULL;
}

struct dwfind_error *walk_stack(struct trace *trace, const struct thread *thread)
{
	struct walk walk = {.trace = trace,
			    .thread = thread,
			    .registers = *thread->registers,
			    .is_interrupted = true};
	enum dwfind_stack_reason end = DWFIND_STACK_COMPLETE;
	trace->stack.frame_count = 0;
	trace->thread = *thread;
	trace->thread.registers = NULL;
	trace->thread_pointer = thread->registers->thread_pointer;
	trace->arch = walk.registers.arch;
	trace->registers.count = 0;
	TRY(place_at(&trace->places, thread->space, walk.registers.pc, false, &walk.place));
	TRY(trace_add(trace, walk.registers.pc, walk.place, DWFIND_METHOD_REGISTERS));
	TRY(trace_keep_registers(trace, &walk.registers));
	TRY(add_callers(&walk, &end));
	if (trace->is_rehearsal) {
		trace->frames.count = 0;
		return NULL;
	}
	/* A profile's samples lack the memory that says where calls go, and would not add up. */
	if (thread->has_all_mappings)
		TRY(restore_tail_frames(trace));
	trace->walked_count = trace->stack_count + 1;
	return trace_finish(trace, end);
}
