/* A core file as a source of stacks: one for each thread. */
#include "stack/core_maps.h"
#include "stack/signals.h"
#include "stack/sources.h"
#include "stack/walk.h"

struct core {
	const struct stack_input *input;
	struct core_file file;
	struct address_space space;
	size_t next_thread;
	struct dwfind_signal signal;
};

static struct dwfind_error *open_core(const struct stack_input *input, void **state)
{
	struct core *core;
	TRY_ALLOC(*state = core = calloc(1, sizeof(*core)));
	core->input = input;
	input->trace->is_of_core = true;
	TRY(core_file_read(input->fd, &core->file));
	return core_map_files(&core->file, &input->trace->places.modules, &core->space);
}

static struct dwfind_error *next_thread(void *state, struct dwfind_sample *sample)
{
	struct core *core = state;
	struct trace *trace = core->input->trace;
	if (core->next_thread == core->file.threads.count) {
		if (core->file.is_cut_off)
			context_warn(trace->places.modules.context,
				     "%s is cut off, so stacks may end early; check `ulimit -c`",
				     core->input->name);
		return NULL;
	}
	const struct core_thread *thread = &core->file.threads.items[core->next_thread++];
	*sample = (struct dwfind_sample){
		.stack = &trace->stack,
		.pid = core->file.pid,
		.tid = thread->tid,
		.command = *core->file.command ? core->file.command : NULL,
		/* Each thread bears the signal's number, but the first is the one that got it. */
		.signal = thread == core->file.threads.items ? thread->signal : 0,
	};
	if (sample->signal) {
		core->signal =
			signal_describe(core->file.arch, sample->signal, thread->signal_info);
		sample->signal_details = &core->signal;
	}
	return walk_stack(trace, &(struct thread){&core->space, &thread->registers,
						  core_memory(&core->file), true,
						  .vector_state = thread->vector_state});
}

static void close_core(void *state)
{
	struct core *core = state;
	space_release(&core->space);
	core_file_release(&core->file);
	free(core);
}

const struct stack_source core_source = {open_core, next_thread, close_core};
