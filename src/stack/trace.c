#include "stack/trace.h"

const char *dwfind_frame_method_name(enum dwfind_frame_method method)
{
	static const char *const names[] = {
		[DWFIND_METHOD_REGISTERS] = "registers",
		[DWFIND_METHOD_CFI] = "cfi",
		[DWFIND_METHOD_LINK_REGISTER] = "link-register",
		[DWFIND_METHOD_STACK_TOP] = "stack-top",
		[DWFIND_METHOD_FRAME_POINTER] = "frame-pointer",
		[DWFIND_METHOD_SIGNAL] = "signal",
		[DWFIND_METHOD_KERNEL] = "kernel",
		[DWFIND_METHOD_TAIL_CALL] = "tail-call",
	};
	return (size_t)method < COUNT_OF(names) ? names[method] : "unknown";
}

const char *dwfind_stack_reason_name(enum dwfind_stack_reason reason)
{
	static const char *const names[STACK_REASONS] = {
		[DWFIND_STACK_COMPLETE] = "complete",
		[DWFIND_STACK_EXHAUSTED] = "stack-exhausted",
		[DWFIND_STACK_NO_CFI] = "no-cfi",
		[DWFIND_STACK_BAD_CFI] = "bad-cfi",
		[DWFIND_STACK_MISSING_FILE] = "missing-file",
		[DWFIND_STACK_MISSING_REGISTER] = "missing-register",
		[DWFIND_STACK_UNMAPPED] = "unmapped",
		[DWFIND_STACK_TOO_DEEP] = "too-deep",
		[DWFIND_STACK_CHAIN_ENDED] = "chain-ended",
		[DWFIND_STACK_NO_FRAME_POINTER] = "no-frame-pointer",
		[DWFIND_STACK_TAIL_CALLS] = "tail-calls",
	};
	return (size_t)reason < COUNT_OF(names) ? names[reason] : "unknown";
}

void trace_release(struct trace *trace)
{
	vector_release(&trace->frames);
	vector_release(&trace->pointers);
	vector_release(&trace->registers);
	routines_release(&trace->routines);
	places_release(&trace->places);
}

struct dwfind_error *trace_add(struct trace *trace, uint64_t address, const struct place *place,
			       enum dwfind_frame_method method)
{
	struct dwfind_frame frame = {
		.address = address,
		.code = place->code,
		.method = method,
		.is_signal_trampoline = place->rules.trampoline || place->rules.is_signal_frame,
	};
	return VECTOR_PUSH(&trace->frames, (struct traced_frame){.frame = frame, place});
}

struct dwfind_error *trace_keep_registers(struct trace *trace, const struct registers *registers)
{
	trace_last(trace)->known = registers->known;
	trace_last(trace)->first_register = trace->registers.count;
	TRY(VECTOR_RESERVE(&trace->registers, REGISTER_SLOTS));
	for (uint64_t rest = registers->known; rest; rest &= rest - 1)
		trace->registers.items[trace->registers.count++] =
			registers->values[__builtin_ctzll(rest)];
	return NULL;
}

static void count_trouble(struct trace *trace, struct module *module,
			  enum dwfind_stack_reason reason, bool stops)
{
	bool is_of_file = reason == DWFIND_STACK_NO_CFI || reason == DWFIND_STACK_BAD_CFI ||
			  reason == DWFIND_STACK_MISSING_FILE;
	struct trouble_count *count =
		is_of_file && module ? &module->troubles[reason] : &trace->troubles[reason];
	count->stacks += count->last_stack != trace->stack_count;
	count->stopped += stops;
	count->last_stack = trace->stack_count;
}

struct dwfind_error *trace_finish(struct trace *trace, enum dwfind_stack_reason end)
{
	trace->stack_count++;
	trace->pointers.count = 0;
	TRY(VECTOR_RESERVE(&trace->pointers, trace->frames.count));
	VECTOR_FOREACH(traced, &trace->frames) {
		struct module *module = traced->place->module;
		trace->pointers.items[trace->pointers.count++] = &traced->frame;
		if (module && module->error)
			count_trouble(trace, module, DWFIND_STACK_MISSING_FILE, false);
		else if (traced->frame.gap)
			count_trouble(trace, module, traced->frame.gap, false);
	}
	if (end)
		count_trouble(trace, trace->frames.count ? trace_last(trace)->place->module : NULL,
			      end, true);
	trace->stack = (struct dwfind_stack){trace->pointers.items, trace->pointers.count, end};
	trace->frames.count = 0;
	return NULL;
}
