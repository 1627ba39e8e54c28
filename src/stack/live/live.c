/*
 * A running process as a source of stacks: one for each thread.
 *
 * It runs on while they are walked, so only a snapshot is believed. That has the top of each stack.
 * A rehearsal finds what else the walks need, such as the stack that a signal handler came from. If
 * there is any, a second snapshot with that memory replaces the first.
 */
#include "base/text.h"
#include "stack/live/live_maps.h"
#include "stack/sources.h"
#include "stack/walk.h"

#include <sys/param.h>

enum {
	/* Frames may have moved by the second snapshot. */
	MARGIN = 16 << 10,
	MAX_WANTED_SIZE = 256 << 20,
};

struct live {
	const struct stack_input *input;
	struct modules *modules;
	struct process process;
	struct snapshot snapshot;
	struct address_space space;
	size_t next_thread;

	range_list wanted;
	uint64_t wanted_size;
};

static bool read_running(void *data, uint64_t address, void *buffer, size_t size)
{
	const struct live *live = data;
	VECTOR_FOREACH(thread, &live->snapshot.stop.threads) {
		errno = 0;
		size_t count = read_process_memory(thread->tid, address, buffer, size);
		if (errno != ESRCH)
			return count == size;
	}
	return false;
}

static bool read_unchanged(void *data, uint64_t address, void *buffer, size_t size)
{
	const struct live *live = data;
	if (snapshot_read(&live->snapshot, address, buffer, size))
		return true;
	const struct process_mapping *mapping =
		process_mapping_at(&live->snapshot.mappings, address);
	return mapping && mapping->is_executable && !mapping->is_writable &&
	       size <= mapping->range.end - address && read_running(data, address, buffer, size);
}

static void want(struct live *live, const struct process_mapping *mapping, uint64_t address)
{
	struct range range = {address - MIN(MARGIN, address - mapping->range.start),
			      MIN(address + MARGIN, mapping->range.end)};
	range_list *wanted = &live->wanted;
	if (wanted->count && range.low >= wanted->items[wanted->count - 1].low &&
	    range.low <= wanted->items[wanted->count - 1].high) {
		struct range last = wanted->items[--wanted->count];
		live->wanted_size -= last.high - last.low;
		range = (struct range){last.low, MAX(range.high, last.high)};
	}
	live->wanted_size += range.high - range.low;
	dwfind_error_free(VECTOR_PUSH(wanted, range));
}

static bool read_in_rehearsal(void *data, uint64_t address, void *buffer, size_t size)
{
	struct live *live = data;
	if (read_unchanged(data, address, buffer, size))
		return true;
	const struct process_mapping *mapping =
		process_mapping_at(&live->snapshot.mappings, address);
	if (!mapping || !mapping->is_writable || live->wanted_size > MAX_WANTED_SIZE ||
	    !read_running(data, address, buffer, size))
		return false;
	want(live, mapping, address);
	return true;
}

static struct dwfind_error *walk_thread(struct live *live, const struct live_thread *thread,
					dwfind_memory_reader *read)
{
	struct trace *trace = live->input->trace;
	if (!thread->registers.has_pc)
		return trace_finish(trace, DWFIND_STACK_MISSING_REGISTER);
	return walk_stack(
		trace, &(struct thread){.space = &live->space,
					.registers = &thread->registers,
					.memory = {read, live},
					.has_all_mappings = true,
					.vector_state = {thread->float_state, thread->float_size},
					.later_memory = {read_running, live}});
}

static struct dwfind_error *take_snapshot(struct live *live)
{
	snapshot_release(&live->snapshot);
	space_release(&live->space);
	TRY(snapshot_take(&live->process, live->modules->arch,
			  (struct range_span){live->wanted.items, live->wanted.count},
			  &live->snapshot));
	const struct stop *stop = &live->snapshot.stop;
	context_detail(live->modules->context,
		       "stopped %zu thread%s for %.2f ms, and copied %zu KiB", stop->threads.count,
		       plural(stop->threads.count), (double)stop->nanoseconds / 1e6,
		       stop->memory.count >> 10);
	return live_map_files(&live->snapshot, live->modules, &live->space);
}

static struct dwfind_error *rehearse(struct live *live)
{
	struct trace *trace = live->input->trace;
	trace->is_rehearsal = true;
	VECTOR_FOREACH(thread, &live->snapshot.stop.threads)
		if (thread->registers.has_pc)
			TRY(walk_thread(live, thread, read_in_rehearsal));
	trace->is_rehearsal = false;
	return NULL;
}

static struct dwfind_error *find_machine(struct live *live)
{
	struct mapped_file file = {.name = live->process.program};
	struct image *program;
	TRY_ALLOC(file.path = arena_printf(&live->process.arena, "%s/exe", live->process.folder));
	TRY(process_open_image(live->modules->context, &live->process, &file, &program));
	live->modules->arch = image_arch(program);
	image_close(program);
	if (live->modules->arch)
		return NULL;
	return error_new(DWFIND_ERROR_UNREADABLE, "%s is for a machine that dwfind does not know",
			 file.name);
}

static struct dwfind_error *read_process(struct live *live)
{
	TRY(process_status_number(&live->process, "Tgid", &live->space.pid));
	TRY(find_machine(live));
	TRY(take_snapshot(live));
	TRY(rehearse(live));
	return live->wanted.count ? take_snapshot(live) : NULL;
}

static struct dwfind_error *open_live(const struct stack_input *input, void **state)
{
	struct live *live;
	TRY_ALLOC(*state = live = calloc(1, sizeof(*live)));
	live->input = input;
	live->modules = &input->trace->places.modules;
	live->modules->process = &live->process;
	TRY(process_open(input->pid, &live->process));
	return error_prefix(read_process(live), "%s", input->name);
}

static struct dwfind_error *next_thread(void *state, struct dwfind_sample *sample)
{
	struct live *live = state;
	if (live->next_thread == live->snapshot.stop.threads.count)
		return NULL;
	const struct live_thread *thread = &live->snapshot.stop.threads.items[live->next_thread++];
	if (thread->state == THREAD_BLOCKED)
		context_note(live->modules->context,
			     "thread %d sleeps in the kernel and cannot be stopped, so most of its "
			     "registers are unknown",
			     thread->tid);
	else if (thread->state == THREAD_SEIZED)
		context_warn(live->modules->context,
			     "thread %d did not stop within a second, so its stack is unknown",
			     thread->tid);
	*sample = (struct dwfind_sample){
		.stack = &live->input->trace->stack,
		.pid = live->space.pid,
		.tid = thread->tid,
		.command = *thread->name ? thread->name : NULL,
	};
	return walk_thread(live, thread, read_unchanged);
}

static void close_live(void *state)
{
	struct live *live = state;
	vector_release(&live->wanted);
	space_release(&live->space);
	snapshot_release(&live->snapshot);
	process_release(&live->process);
	free(live);
}

const struct stack_source live_source = {open_live, next_thread, close_live};
