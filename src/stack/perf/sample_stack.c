#include "stack/perf/sample_stack.h"

#include "base/symbol_spelling.h"
#include "stack/walk.h"

#include <linux/perf_event.h>

enum {
	MAX_DEFERRED_DEPTH = 510, /* What a 64-bit kernel has room for. */
};

struct tracer {
	struct trace *trace;
	const struct perf_sample *sample;
	const struct address_space *space;
	struct registers registers; /* Its machine is NULL where that is unknown. */
};

static bool follows_exception(struct trace *trace)
{
	const char *symbol = trace_last(trace)->place->code->symbol;
	return symbol && (is_x86_exception_entry(symbol) || is_arm64_exception_entry(symbol));
}

static struct dwfind_error *add_frame(struct trace *trace, const struct address_space *space,
				      uint64_t address, enum dwfind_frame_method method)
{
	const struct place *place;
	bool is_return = method != DWFIND_METHOD_REGISTERS && !follows_exception(trace);
	TRY(place_at(&trace->places, space, address, is_return, &place));
	return trace_add(trace, address, place, method);
}

static struct dwfind_error *add_kernel_frames(struct trace *trace,
					      const struct address_space *space,
					      const struct perf_sample *sample)
{
	struct cursor chain = sample->kernel_chain;
	if (!cursor_left(&chain) && sample->mode != PERF_RECORD_MISC_KERNEL)
		return NULL;
	TRY(add_frame(trace, space, cursor_left(&chain) ? cursor_u64(&chain) : sample->ip,
		      DWFIND_METHOD_REGISTERS));
	while (cursor_left(&chain))
		TRY(add_frame(trace, space, cursor_u64(&chain), DWFIND_METHOD_KERNEL));
	VECTOR_FOREACH(traced, &trace->frames)
		traced->frame.is_kernel = true;
	return NULL;
}

/* By the sample's ABI where the recording names its machine, and else by the mapped files. */
static struct dwfind_error *find_arch(struct tracer *tracer, uint64_t address)
{
	struct modules *modules = &tracer->trace->places.modules;
	const struct arch **arch = &tracer->registers.arch;
	uint8_t address_size = tracer->sample->address_size;
	if (modules->machine && address_size)
		*arch = arch_for_kernel(modules->machine, address_size);
	else
		TRY(space_arch(modules, tracer->space, address, arch));
	if (*arch && address_size && (*arch)->address_size != address_size)
		*arch = NULL;
	return NULL;
}

static void load_registers(struct tracer *tracer)
{
	struct register_list layout = tracer->registers.arch->frames->perf_layout;
	struct cursor values = tracer->sample->registers;
	for (size_t bit = 0; bit < layout.count && cursor_left(&values); bit++)
		if (tracer->sample->event->user_registers >> bit & 1)
			registers_set(&tracer->registers, layout.items[bit], cursor_u64(&values));
}

/* Whether the recorded chain passes from a frame at `place` to its true caller. */
static enum dwfind_stack_reason doubt_after(const struct place *place, bool is_innermost)
{
	const struct rules *rules = &place->rules;
	if (rules->lacks_record || rules->trampoline || rules->is_signal_frame)
		return DWFIND_STACK_NO_FRAME_POINTER;
	/* Code with no CFI may be a leaf only where it is innermost. */
	return is_innermost || rules->trouble != DWFIND_STACK_NO_CFI ? rules->trouble
								     : DWFIND_STACK_COMPLETE;
}

/* A function that has no frame record of its own yet has its caller only in the link register. */
static struct dwfind_error *restore_leaf_caller(struct tracer *tracer)
{
	const struct place *leaf = trace_last(tracer->trace)->place, *caller;
	const struct arch *arch = tracer->registers.arch;
	uint64_t address;
	if (!arch || !leaf->rules.is_linked || arch->frames->records == RECORDS_NONE ||
	    !registers_get(&tracer->registers, (uint64_t)arch->link_register, &address))
		return NULL;
	address = space_plain_address(tracer->space, arch, address);
	TRY(place_at(&tracer->trace->places, tracer->space, address, true, &caller));
	if (!caller->module || is_stale_link(leaf, caller))
		return NULL;
	return trace_add(tracer->trace, address, caller, DWFIND_METHOD_LINK_REGISTER);
}

/*
 * arm64's signal frame has a record of the interrupted link register. Where that function had
 * saved it and not yet called another, the next record holds the same address.
 */
static bool repeats_interrupted_link(const struct trace *trace, uint64_t address)
{
	const struct traced_frame *last = trace_last(trace);
	return trace->frames.count > 1 && last[-1].frame.is_signal_trampoline &&
	       last->frame.address == address;
}

static struct dwfind_error *follow_chain(struct tracer *tracer, struct cursor chain,
					 enum dwfind_stack_reason *end)
{
	struct trace *trace = tracer->trace;
	const struct arch *arch = tracer->registers.arch;
	while (cursor_left(&chain) && !trace_last(trace)->place->rules.is_outermost) {
		uint64_t address = cursor_u64(&chain);
		const struct place *place;
		if (arch)
			address = space_plain_address(tracer->space, arch, address);
		struct traced_frame *callee = trace_last(trace);
		TRY(place_at(&trace->places, tracer->space, address,
			     !callee->place->rules.is_injected, &place));
		enum dwfind_stack_reason doubt =
			doubt_after(callee->place, callee->frame.method == DWFIND_METHOD_REGISTERS);
		/* The kernel follows whatever the frame pointer holds. */
		if (!place->module) {
			*end = doubt ? doubt : DWFIND_STACK_CHAIN_ENDED;
			return NULL;
		}
		if (repeats_interrupted_link(trace, address))
			continue;
		callee->frame.gap = doubt;
		TRY(trace_add(trace, address, place, DWFIND_METHOD_FRAME_POINTER));
	}
	if (trace_last(trace)->place->rules.is_outermost)
		*end = DWFIND_STACK_COMPLETE;
	return NULL;
}

static bool is_full_chain(const struct perf_sample *sample)
{
	if (!sample->cookie)
		return sample->is_chain_full;
	return cursor_left(&sample->user_chain) / sizeof(uint64_t) >= MAX_DEFERRED_DEPTH;
}

static struct dwfind_error *trace_chain(struct tracer *tracer, uint64_t address,
					struct cursor callers)
{
	enum dwfind_stack_reason end =
		is_full_chain(tracer->sample) ? DWFIND_STACK_TOO_DEEP : DWFIND_STACK_CHAIN_ENDED;
	TRY(add_frame(tracer->trace, tracer->space, address, DWFIND_METHOD_REGISTERS));
	/* With no machine there is no walking the stack copy. */
	if (tracer->sample->stack.size && trace_last(tracer->trace)->place->rules.trouble)
		end = trace_last(tracer->trace)->place->rules.trouble;
	TRY(restore_leaf_caller(tracer));
	TRY(follow_chain(tracer, callers, &end));
	return trace_finish(tracer->trace, end);
}

static bool can_walk(const struct tracer *tracer, uint64_t *stack_pointer)
{
	const struct registers *registers = &tracer->registers;
	return (tracer->sample->event->sample_type & PERF_SAMPLE_STACK_USER) && registers->arch &&
	       registers->has_pc &&
	       registers_get(registers, (uint64_t)registers->arch->stack_pointer, stack_pointer);
}

struct dwfind_error *trace_sample(struct trace *trace, const struct tasks *tasks,
				  const struct perf_sample *sample)
{
	struct tracer tracer = {trace, sample, tasks_space(tasks, sample->pid), {0}};
	struct cursor chain = sample->user_chain;
	bool has_address = cursor_left(&chain) || sample->mode == PERF_RECORD_MISC_USER;
	uint64_t address = cursor_left(&chain) ? cursor_u64(&chain) : sample->ip;

	TRY(add_kernel_frames(trace, &tasks->kernel_space, sample));
	TRY(find_arch(&tracer, address));
	if (tracer.registers.arch)
		load_registers(&tracer);

	struct memory_copy *copy = &trace->stack_copy;
	copy->bytes = sample->stack;
	if (can_walk(&tracer, &copy->address))
		return walk_stack(trace, &(struct thread){.space = tracer.space,
							  &tracer.registers,
							  memory_of_copy(copy)});
	if (has_address)
		return trace_chain(&tracer, address, chain);
	return trace_finish(trace, DWFIND_STACK_CHAIN_ENDED);
}
