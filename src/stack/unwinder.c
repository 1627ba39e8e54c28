/* The stepper, for a caller that brings its own registers and memory. */
#include "base/options.h"
#include "stack/values/frame_values.h"
#include "stack/walk.h"

struct dwfind_unwinder {
	struct trace trace;
	struct address_space space;
	struct frame_values values;
};

struct dwfind_error *dwfind_unwinder_new(struct dwfind_context *context,
					 struct dwfind_unwinder **unwinder)
{
	TRY_ALLOC(*unwinder = calloc(1, sizeof(**unwinder)));
	(*unwinder)->trace.places.modules.context = context;
	return NULL;
}

void dwfind_unwinder_free(struct dwfind_unwinder *unwinder)
{
	if (!unwinder)
		return;
	frame_values_release(&unwinder->values);
	space_release(&unwinder->space);
	trace_release(&unwinder->trace);
	free(unwinder);
}

struct dwfind_error *dwfind_unwinder_map(struct dwfind_unwinder *unwinder, const char *path,
					 uint64_t start, uint64_t end, uint64_t file_offset)
{
	if (start >= end)
		return error_new(DWFIND_ERROR_USAGE, "the mapping of %s must end after its start",
				 path);
	struct mapping mapping = {start, end, file_offset, NULL};
	TRY(modules_get(&unwinder->trace.places.modules, module_kind_of(path), path,
			(struct bytes){0}, &mapping.module));
	return space_map(&unwinder->space, mapping);
}

struct dwfind_error *dwfind_unwind(struct dwfind_unwinder *unwinder,
				   const struct dwfind_thread_state *state,
				   const struct dwfind_stack **stack)
{
	struct dwfind_thread_state known;
	TRY(OPTIONS_READ(&known, state));
	if (!known.read_memory)
		return error_new(DWFIND_ERROR_USAGE, "a thread's state needs a memory reader");
	struct registers registers = {0};
	TRY(space_arch(&unwinder->trace.places.modules, &unwinder->space, known.pc,
		       &registers.arch));
	if (!registers.arch)
		return error_new(DWFIND_ERROR_MISSING_FILE,
				 "no mapped file can be opened, so the machine is unknown");
	for (size_t i = 0; i < known.register_count; i++)
		registers_set(&registers, known.register_numbers[i], known.register_values[i]);
	registers_set(&registers, LAYOUT_PC, known.pc);

	struct thread thread = {
		.space = &unwinder->space,
		.registers = &registers,
		.memory = {known.read_memory, known.data},
	};
	unwinder->trace.frames.count = 0;
	*stack = &unwinder->trace.stack;
	return walk_stack(&unwinder->trace, &thread);
}

struct dwfind_error *dwfind_unwinder_values(struct dwfind_unwinder *unwinder, size_t frame,
					    const struct dwfind_code *code,
					    const struct dwfind_frame_values **values)
{
	return frame_values_read(&unwinder->values, &unwinder->trace, frame, code, values);
}
