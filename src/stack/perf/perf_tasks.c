#include "stack/perf/perf_tasks.h"

#include "arch/frames.h"
#include "base/text.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/param.h>

#define KERNEL_PATH "[kernel.kallsyms]"

enum {
	MISC_MMAP_BUILD_ID = 1 << 14, /* Newer than some kernel headers. */
	FILE_IDENTITY_SIZE = 24,
};

struct mmap_record {
	int32_t pid;
	int32_t tid;
	struct mapping mapping;
	bool is_executable;
	const char *path;
	struct bytes build_id;
};

void tasks_release(struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->by_tid.capacity; i++) {
		struct task *task = tasks->by_tid.slots[i].value;
		if (task)
			space_release(&task->space);
	}
	map_release(&tasks->by_tid);
	space_release(&tasks->kernel_space);
	arena_release(&tasks->arena);
}

static struct task *find_task(const struct tasks *tasks, int32_t tid)
{
	return map_get(&tasks->by_tid, (uint32_t)tid);
}

const char *tasks_command(const struct tasks *tasks, int32_t tid)
{
	const struct task *task = find_task(tasks, tid);
	if (task && *task->command)
		return task->command;
	return tid == 0 ? "swapper" : NULL; /* No record names the idle task. */
}

const struct address_space *tasks_space(const struct tasks *tasks, int32_t pid)
{
	static const struct address_space empty;
	const struct task *task = find_task(tasks, pid);
	return task ? &task->space : &empty;
}

/* NULL without memory. */
static struct task *get_task(struct tasks *tasks, int32_t tid)
{
	struct task *task = find_task(tasks, tid);
	if (task)
		return task;
	task = ARENA_NEW(&tasks->arena, struct task, 1);
	AUTO_ERROR struct dwfind_error *error =
		task ? map_put(&tasks->by_tid, (uint32_t)tid, task) : NULL;
	return error ? NULL : task;
}

/* False without memory. */
static bool get_live_thread(struct tasks *tasks, int32_t pid, int32_t tid, struct task **process,
			    struct task **thread)
{
	*process = get_task(tasks, pid);
	*thread = get_task(tasks, tid);
	if (!*process || !*thread)
		return false;
	(*process)->space.pid = pid;
	(*process)->live_threads += !(*thread)->is_alive;
	(*thread)->is_alive = true;
	return true;
}

static struct dwfind_error *follow_comm(struct tasks *tasks, uint16_t misc, struct cursor body)
{
	int32_t pid = (int32_t)cursor_u32(&body);
	int32_t tid = (int32_t)cursor_u32(&body);
	struct task *process, *thread;
	TRY_ALLOC(get_live_thread(tasks, pid, tid, &process, &thread));
	snprintf(thread->command, sizeof(thread->command), "%s", cursor_string(&body));
	if (misc & PERF_RECORD_MISC_COMM_EXEC)
		space_release(&process->space);
	return NULL;
}

static struct dwfind_error *follow_fork(struct tasks *tasks, uint16_t misc, struct cursor body)
{
	int32_t pid = (int32_t)cursor_u32(&body);
	int32_t parent_pid = (int32_t)cursor_u32(&body);
	int32_t tid = (int32_t)cursor_u32(&body);
	const struct task *parent = find_task(tasks, (int32_t)cursor_u32(&body));
	struct task *process, *thread;
	TRY_ALLOC(get_live_thread(tasks, pid, tid, &process, &thread));
	if (parent)
		memmove(thread->command, parent->command, sizeof(thread->command));
	/* For a process that was already running, perf makes up a fork and then its mappings. */
	if (pid == parent_pid || pid != tid || (misc & PERF_RECORD_MISC_FORK_EXEC))
		return NULL;
	return space_copy(&process->space, tasks_space(tasks, parent_pid));
}

static void follow_exit(struct tasks *tasks, struct cursor body)
{
	struct task *process = find_task(tasks, (int32_t)cursor_u32(&body));
	cursor_u32(&body); /* The parent. */
	struct task *thread = find_task(tasks, (int32_t)cursor_u32(&body));
	if (!process || !thread || !thread->is_alive)
		return;
	thread->is_alive = false;
	if (process->live_threads && --process->live_threads == 0)
		space_release(&process->space);
}

static bool decode_mmap(const struct perf_record *record, struct cursor body,
			struct mmap_record *mmap)
{
	*mmap = (struct mmap_record){.is_executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA)};
	mmap->pid = (int32_t)cursor_u32(&body);
	mmap->tid = (int32_t)cursor_u32(&body);
	mmap->mapping.start = cursor_u64(&body);
	mmap->mapping.end = mmap->mapping.start + cursor_u64(&body);
	mmap->mapping.offset = cursor_u64(&body);
	if (record->type == PERF_RECORD_MMAP2) {
		const uint8_t *identity = cursor_take(&body, FILE_IDENTITY_SIZE);
		if (identity && (record->misc & MISC_MMAP_BUILD_ID))
			mmap->build_id = (struct bytes){identity + sizeof(uint32_t),
							MIN(identity[0], PERF_BUILD_ID_SIZE)};
		cursor_u64(&body); /* The protection and the flags. */
	}
	mmap->path = cursor_string(&body);
	return !body.failed;
}

static struct dwfind_error *get_module(struct modules *modules, const struct perf_header *header,
				       enum module_kind kind, struct mmap_record *mmap)
{
	struct bytes build_id =
		mmap->build_id.size ? mmap->build_id : perf_build_id(header, mmap->path);
	return modules_get(modules, kind, mmap->path, build_id, &mmap->mapping.module);
}

/* The path ends with the name of a symbol, and the offset is where that symbol was. */
static struct dwfind_error *get_kernel(struct modules *modules, const struct perf_header *header,
				       struct mmap_record *mmap)
{
	const char *anchor = mmap->path + strlen(KERNEL_PATH);
	uint64_t anchor_address = mmap->mapping.offset;
	mmap->path = KERNEL_PATH;
	mmap->mapping.offset = mmap->mapping.start - anchor_address;
	TRY(get_module(modules, header, MODULE_KERNEL, mmap));

	struct module *module = mmap->mapping.module;
	if (module->anchor)
		return NULL;
	modules->recorded_kernel = module;
	TRY_ALLOC(module->anchor = arena_strdup(&modules->arena, anchor));
	if (!anchor_address)
		return module_settle(module,
				     error_new(DWFIND_ERROR_MISSING_FILE,
					       "kptr_restrict hid its address from the recording"));
	return modules->kernel ? module_use_kernel(modules, module) : NULL;
}

static struct dwfind_error *map_in_kernel(struct tasks *tasks, struct modules *modules,
					  const struct perf_header *header,
					  struct mmap_record *mmap)
{
	if (starts_with(mmap->path, KERNEL_PATH)) {
		TRY(get_kernel(modules, header, mmap));
	} else {
		mmap->mapping.offset = 0;
		TRY(get_module(modules, header, MODULE_KERNEL_MODULE, mmap));
	}
	return space_map(&tasks->kernel_space, mmap->mapping);
}

/* A 64-bit kernel has another vDSO for 32-bit processes, under the same name. */
static bool is_compatible_vdso(const struct perf_header *header, const struct mmap_record *mmap)
{
	return module_kind_of(mmap->path) == MODULE_VDSO && mmap->mapping.end <= UINT32_MAX &&
	       header->machine && arch_for_kernel(header->machine, sizeof(uint64_t));
}

static struct dwfind_error *map_in_process(struct tasks *tasks, struct modules *modules,
					   const struct perf_header *header,
					   struct mmap_record *mmap)
{
	struct task *process, *thread;
	TRY_ALLOC(get_live_thread(tasks, mmap->pid, mmap->tid, &process, &thread));
	if (is_compatible_vdso(header, mmap))
		mmap->path = "[vdso32]";
	enum module_kind kind = module_kind_of(mmap->path);
	if (kind == MODULE_VDSO)
		mmap->mapping.offset = 0;
	if (mmap->is_executable)
		TRY(get_module(modules, header, kind, mmap));
	if (mmap->is_executable && kind == MODULE_ANONYMOUS)
		return space_map_anonymous(modules, &process->space, mmap->mapping);
	return space_map(&process->space, mmap->mapping);
}

static struct dwfind_error *follow_mmap(struct tasks *tasks, struct modules *modules,
					const struct perf_header *header,
					const struct perf_record *record)
{
	struct mmap_record mmap;
	if (!decode_mmap(record, perf_cursor(header, record->body), &mmap))
		return NULL;
	switch (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		return map_in_kernel(tasks, modules, header, &mmap);
	case PERF_RECORD_MISC_USER:
		return map_in_process(tasks, modules, header, &mmap);
	default:
		return NULL;
	}
}

/* Code that the kernel made: a BPF program, a trampoline. */
static struct dwfind_error *follow_kernel_symbol(struct tasks *tasks, struct modules *modules,
						 struct cursor body)
{
	struct mapping mapping = {.start = cursor_u64(&body)};
	uint32_t size = cursor_u32(&body);
	cursor_u16(&body); /* Its kind. */
	bool is_gone = cursor_u16(&body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	const char *name = cursor_string(&body);
	if (body.failed)
		return NULL;
	mapping.end = mapping.start + size;
	if (!is_gone) {
		TRY(modules_get(modules, MODULE_ANONYMOUS, name, (struct bytes){0},
				&mapping.module));
		if (!mapping.module->jit.names.count)
			TRY(jit_map_of_one(mapping.module->path, (struct range){0, UINT32_MAX},
					   &mapping.module->jit));
	}
	return space_map(&tasks->kernel_space, mapping);
}

struct dwfind_error *tasks_follow(struct tasks *tasks, struct modules *modules,
				  const struct perf_header *header,
				  const struct perf_record *record)
{
	struct cursor body = perf_cursor(header, record->body);
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return follow_mmap(tasks, modules, header, record);
	case PERF_RECORD_KSYMBOL:
		return follow_kernel_symbol(tasks, modules, body);
	case PERF_RECORD_COMM:
		return follow_comm(tasks, record->misc, body);
	case PERF_RECORD_FORK:
		return follow_fork(tasks, record->misc, body);
	case PERF_RECORD_EXIT:
		follow_exit(tasks, body);
		return NULL;
	default:
		return NULL;
	}
}
