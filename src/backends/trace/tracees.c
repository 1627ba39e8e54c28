#include "backends/trace/tracees.h"

#include "base/clock.h"
#include "base/text.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

enum {
	TABLE_SIZE = 1 << 16, /* A thread that loses its place is looked up in /proc again. */
};

enum field {
	FIELD_TID,
	FIELD_NAME,
	FIELD_CLONE_FLAGS,
};

static struct task *slot_of(const struct tracees *tracees, pid_t tid)
{
	return &tracees->table[(unsigned)tid % TABLE_SIZE];
}

static bool read_proc(pid_t tid, const char *name, char *text, size_t size)
{
	char path[sizeof("/proc/-2147483648/status")];
	(void)snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	int file = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = file < 0 ? -1 : read(file, text, size - 1);
	if (file >= 0)
		close(file);
	text[MAX(length, 0)] = '\0';
	return length > 0;
}

static void learn(const struct tracees *tracees, pid_t tid, pid_t pid)
{
	struct task *task = slot_of(tracees, tid);
	*task = (struct task){tid, pid, .is_known = true};
	char name[4 * TASK_NAME_SIZE];
	if (tracees->own_pid && read_proc(tid, "comm", name, sizeof(name)))
		memcpy(task->name, name, MIN(strlen(name) - strlen("\n"), TASK_NAME_SIZE - 1));
}

static struct task *task_of(const struct tracees *tracees, pid_t tid)
{
	struct task *task = slot_of(tracees, tid);
	if (task->is_known && task->tid == tid)
		return task;
	char status[512];
	const char *line = tracees->own_pid && read_proc(tid, "status", status, sizeof(status))
				   ? strstr(status, "\nTgid:")
				   : NULL;
	learn(tracees, tid, line ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : -1);
	if (tid == 0)
		*task = (struct task){.is_known = true, .name = "swapper"};
	return task;
}

/* Learns of the threads of `pid`, or with 0 of all. Each is added to `list`, unless that is NULL.
 */
static struct dwfind_error *visit_threads(const struct tracees *tracees, pid_t pid,
					  const struct trace_instance *instance, const char *list)
{
	char pattern[sizeof("/proc/-2147483648/task/*")] = "/proc/[1-9]*/task/*";
	if (pid)
		(void)snprintf(pattern, sizeof(pattern), "/proc/%d/task/*", pid);
	CLEANUP(globfree) glob_t found = {0};
	TRY_ALLOC(glob(pattern, GLOB_NOSORT, NULL, &found) != GLOB_NOSPACE);
	AUTO_TEXT struct text tids = {0};
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *path = found.gl_pathv[i], *tid = strrchr(path, '/') + 1;
		learn(tracees, (pid_t)strtol(tid, NULL, 10),
		      (pid_t)strtol(path + strlen("/proc/"), NULL, 10));
		text_printf(&tids, "%s ", tid);
	}
	TRY_ALLOC(!tids.failed);
	if (list && found.gl_pathc == 0)
		return error_new(DWFIND_ERROR_UNREADABLE, "there is no process %d", pid);
	return list ? instance_set(instance, list, "%s", text_string(&tids)) : NULL;
}

uint64_t tracees_now(const struct tracees *tracees)
{
	return monotonic_time() + tracees->clock_offset;
}

/* tracefs knows no namespaces, of PIDs or of time. A record of the caller's own shows both. */
static struct dwfind_error *find_caller(const struct trace_instance *instance, struct ring *ring,
					struct tracees *tracees)
{
	uint64_t before = tracees_now(tracees);
	TRY(instance_set(instance, "trace_marker", "start"));
	uint64_t after = tracees_now(tracees);
	struct ring_record record;
	bool is_found;
	TRY(ring_advance(ring, UINT64_MAX));
	TRY(ring_next(ring, &record, &is_found));
	if (!is_found)
		return error_new(DWFIND_ERROR_REFUSED, "the trace instance records nothing");
	tracees->own_tid = record_head(record.bytes).tid;
	tracees->own_pid = tracees->own_tid == gettid() ? getpid() : 0;
	if (record.time < before || record.time > after)
		tracees->clock_offset = record.time - after;
	return NULL;
}

/* The kernel adds the threads and children of those in a list. A second pass finds any between. */
static struct dwfind_error *choose(const struct trace_instance *instance,
				   const struct tracees *tracees)
{
	if (tracees->awaits_exec)
		return instance_set(instance, "set_event_pid", "%d", tracees->own_tid);
	if (!tracees->only_pid)
		return tracees->own_pid ? visit_threads(tracees, tracees->own_pid, instance,
							"set_event_notrace_pid")
					: tracees_leave_out_caller(tracees, instance);
	if (!tracees->own_pid)
		return error_new(DWFIND_ERROR_REFUSED,
				 "cannot trace process %d from a PID namespace, whose numbers "
				 "tracefs does not know\nTrace it from outside, or as a command",
				 tracees->only_pid);
	if (tracees->only_pid == tracees->own_pid)
		return error_new(DWFIND_ERROR_USAGE, "a process cannot trace itself");
	TRY(visit_threads(tracees, tracees->only_pid, instance, "set_event_pid"));
	return visit_threads(tracees, tracees->only_pid, instance, "set_event_pid");
}

struct dwfind_error *tracees_open(const struct trace_instance *instance, struct ring *ring,
				  pid_t pid, bool has_command, struct tracees *tracees)
{
	*tracees = (struct tracees){calloc(TABLE_SIZE, sizeof(struct task)), .only_pid = pid,
				    .awaits_exec = has_command};
	TRY_ALLOC(tracees->table);
	TRY(find_caller(instance, ring, tracees));
	TRY(layout_read(instance, "task", "task_newtask",
			(const char *[]){"pid", "comm", "clone_flags"}, &tracees->birth));
	TRY(layout_read(instance, "task", "task_rename", (const char *[]){"pid", "newcomm", NULL},
			&tracees->renaming));
	TRY(instance_set(instance, "events/task/task_newtask/enable", "1"));
	TRY(instance_set(instance, "events/task/task_rename/enable", "1"));
	return choose(instance, tracees);
}

struct dwfind_error *tracees_look_around(const struct tracees *tracees)
{
	return tracees->own_pid ? visit_threads(tracees, tracees->only_pid, NULL, NULL) : NULL;
}

struct dwfind_error *tracees_leave_out_caller(const struct tracees *tracees,
					      const struct trace_instance *instance)
{
	return instance_set(instance, "set_event_notrace_pid", "%d", tracees->own_tid);
}

static void copy_name(const struct layout *layout, struct bytes record, struct task *task)
{
	size_t offset = layout->fields[FIELD_NAME].offset;
	if (offset && offset + TASK_NAME_SIZE <= record.size)
		memcpy(task->name, record.data + offset, TASK_NAME_SIZE - 1);
}

void tracees_follow(struct tracees *tracees, struct bytes record)
{
	struct record_head head = record_head(record);
	if (head.type == tracees->birth.type) {
		pid_t tid = (pid_t)layout_number(&tracees->birth, FIELD_TID, record);
		bool is_thread =
			layout_number(&tracees->birth, FIELD_CLONE_FLAGS, record) & CLONE_THREAD;
		struct task born = {tid, is_thread ? task_of(tracees, head.tid)->pid : tid,
				    .is_known = true};
		copy_name(&tracees->birth, record, &born);
		*slot_of(tracees, tid) = born;
	} else if (head.type == tracees->renaming.type) {
		/* Some kernels do not say who is renamed. Mostly a task renames itself. */
		pid_t tid = (pid_t)layout_number(&tracees->renaming, FIELD_TID, record) ?: head.tid;
		copy_name(&tracees->renaming, record, task_of(tracees, tid));
		tracees->awaits_exec = false;
	}
}

const struct task *tracees_find(struct tracees *tracees, pid_t tid)
{
	if (tracees->awaits_exec || tid == tracees->own_tid)
		return NULL;
	const struct task *task = task_of(tracees, tid);
	bool is_child = tracees->only_pid && task->pid > 0 && task->pid != tracees->only_pid;
	return is_child ? NULL : task;
}

void tracees_release(struct tracees *tracees)
{
	free(TAKE(tracees->table));
}
