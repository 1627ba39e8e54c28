#include "stack/live/stop.h"

#include "base/clock.h"
#include "target/files.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	HELPER_STACK_SIZE = 64 << 10,
	LISTING_SIZE = 8 << 10,
	GENERAL_STATE_SIZE = 512,
	SYSTEM_CALL_WORDS = 8,
	/* Each machine passes so many to a system call in the registers that a function has them
	 * in. */
	SHARED_ARGUMENTS = 3,
	RED_ZONE_SIZE = 512, /* A leaf may keep its locals below the stack pointer. */
	/* Memory that goes on further than this is a deep stack, or a heap that holds many. */
	WHOLE_STACK_SIZE = 1 << 20,

	/* In nanoseconds. */
	POLL_INTERVAL = 10000,
	WAIT_FOR_SLEEPER = SECOND / 200,
	WAIT_FOR_RUNNER = SECOND,
};

size_t read_process_memory(pid_t tid, uint64_t address, void *buffer, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct iovec local = {buffer, size}, remote = {(void *)(uintptr_t)address, size};
	ssize_t count = process_vm_readv(tid, &local, 1, &remote, 1, 0);
	return count > 0 ? (size_t)count : 0;
}

struct thread_path {
	char text[sizeof("2147483647/syscall")];
};

static struct thread_path path_of(const struct live_thread *thread, const char *file)
{
	struct thread_path path;
	snprintf(path.text, sizeof(path.text), "%d/%s", thread->tid, file);
	return path;
}

/* Drops the final newline. */
static bool read_thread_file(int task_folder, const struct live_thread *thread, const char *file,
			     char *text, size_t size)
{
	AUTO_CLOSE int fd = openat(task_folder, path_of(thread, file).text, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size);
	if (length > 0)
		text[length - 1] = '\0';
	return length > 0;
}

static bool has_ended(const struct stop *stop, const struct live_thread *thread)
{
	char first;
	return readlinkat(stop->task_folder, path_of(thread, "exe").text, &first, 1) < 0 &&
	       (errno == ENOENT || errno == ESRCH);
}

/* Seizing does not stop a thread yet. */
static bool seize(struct stop *stop, pid_t tid)
{
	if (stop->threads.count == stop->threads.capacity) {
		stop->outcome = STOP_OUT_OF_ROOM;
		return false;
	}
	struct live_thread *thread = &stop->threads.items[stop->threads.count++];
	*thread = (struct live_thread){.tid = tid, .registers.arch = stop->arch};
	read_thread_file(stop->task_folder, thread, "comm", thread->name, sizeof(thread->name));
	if (ptrace(PTRACE_SEIZE, tid, NULL, NULL) == 0) {
		thread->state = THREAD_SEIZED;
		return true;
	}
	stop->refusal = errno;
	stop->refused_tid = tid;
	if (errno == ESRCH || has_ended(stop, thread))
		return true;
	stop->outcome = STOP_REFUSED;
	return false;
}

/* The listing keeps its order, so the search starts where the last one ended. */
static bool is_among(const struct live_thread *threads, size_t count, pid_t tid, size_t *position)
{
	for (size_t tried = 0; tried < count; tried++, *position = (*position + 1) % count)
		if (threads[*position].tid == tid)
			return true;
	return false;
}

static bool seize_new_threads(struct stop *stop)
{
	_Alignas(struct dirent64) char listing[LISTING_SIZE];
	size_t known = stop->threads.count, position = 0;
	lseek(stop->task_folder, 0, SEEK_SET);
	for (ssize_t size; (size = getdents64(stop->task_folder, listing, sizeof(listing))) > 0;) {
		for (const char *at = listing; at < listing + size;) {
			const struct dirent64 *entry = (const void *)at;
			pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
			if (tid && !is_among(stop->threads.items, known, tid, &position) &&
			    !seize(stop, tid))
				return false;
			at += entry->d_reclen;
		}
	}
	return true;
}

static size_t read_register_set(pid_t tid, uintptr_t type, void *buffer, size_t size)
{
	struct iovec set = {buffer, size};
	return ptrace(PTRACE_GETREGSET, tid, type, &set) == 0 ? set.iov_len : 0;
}

static void read_registers(struct live_thread *thread)
{
	const struct arch_frames *frames = thread->registers.arch->frames;
	uint8_t general[GENERAL_STATE_SIZE];
	size_t size = read_register_set(thread->tid, NT_PRSTATUS, general, sizeof(general));
	registers_load(&thread->registers, frames->core_layout, (struct bytes){general, size});
	thread->float_size = read_register_set(thread->tid, NT_FPREGSET, thread->float_state,
					       sizeof(thread->float_state));
	registers_load(&thread->registers, frames->core_float_layout,
		       (struct bytes){thread->float_state, thread->float_size});
	thread->state = size ? THREAD_STOPPED : THREAD_GONE;
}

/* Whether the thread has stopped or ended. */
static bool poll_thread(struct live_thread *thread)
{
	siginfo_t event = {0};
	int options = WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL;
	bool is_ours = waitid(P_PID, (id_t)thread->tid, &event, options) == 0;
	if (is_ours && !event.si_pid)
		return false;
	thread->state = THREAD_GONE;
	if (!is_ours || event.si_code != CLD_TRAPPED)
		return true;
	/* Other stops have an event above the signal's number. */
	if (event.si_status < NSIG)
		thread->pending_signal = event.si_status;
	read_registers(thread);
	return true;
}

/* The file has "running", or else a system call, its arguments, the stack pointer and the address.
 */
static bool read_blocked_thread(const struct stop *stop, struct live_thread *thread)
{
	char text[256];
	if (!read_thread_file(stop->task_folder, thread, "syscall", text, sizeof(text)))
		return false;
	uint64_t words[SYSTEM_CALL_WORDS];
	size_t count = 0;
	for (char *at = strchr(text, ' '); at && *at && count < COUNT_OF(words);)
		words[count++] = strtoull(at, &at, 16);
	if (count < 2)
		return false;
	/* It may have stopped just now. If not, it will before it leaves the kernel. */
	if (poll_thread(thread))
		return true;
	struct register_list arguments = stop->arch->arguments;
	for (size_t i = 0; i + 2 < count && i < MIN(arguments.count, SHARED_ARGUMENTS); i++)
		registers_set(&thread->registers, arguments.items[i], words[i]);
	registers_set(&thread->registers, (uint64_t)stop->arch->stack_pointer, words[count - 2]);
	registers_set(&thread->registers, LAYOUT_PC, words[count - 1]);
	thread->state = has_ended(stop, thread) ? THREAD_GONE : THREAD_BLOCKED;
	return true;
}

static void await_thread(const struct stop *stop, struct live_thread *thread, uint64_t began)
{
	while (!poll_thread(thread)) {
		uint64_t waited = monotonic_time() - began;
		if ((waited > WAIT_FOR_SLEEPER && read_blocked_thread(stop, thread)) ||
		    waited > WAIT_FOR_RUNNER)
			return;
		nanosleep(&(struct timespec){.tv_nsec = POLL_INTERVAL}, NULL);
	}
}

/* Until all have stopped, one of them may start another. */
static bool stop_threads(struct stop *stop, uint64_t began)
{
	struct live_thread *threads = stop->threads.items;
	for (size_t first = 0; first < stop->threads.count;) {
		for (size_t i = first; i < stop->threads.count; i++)
			if (threads[i].state == THREAD_SEIZED)
				ptrace(PTRACE_INTERRUPT, threads[i].tid, NULL, NULL);
		for (; first < stop->threads.count; first++)
			if (threads[first].state == THREAD_SEIZED)
				await_thread(stop, &threads[first], began);
		if (!seize_new_threads(stop))
			return false;
	}
	return true;
}

static bool copy_range(struct stop *stop, pid_t tid, struct range range)
{
	uint8_t *room = stop->memory.items + stop->memory.count;
	size_t size = MIN(range.high - range.low, stop->memory.capacity - stop->memory.count);
	size = read_process_memory(tid, range.low, room, size);
	if (size)
		stop->copies.items[stop->copies.count++] =
			(struct copied_memory){range.low, {room, size}};
	stop->memory.count += size;
	return size > 0;
}

static void copy_stack(struct stop *stop, const struct live_thread *thread, size_t threads_left)
{
	uint64_t top;
	if (!registers_get(&thread->registers, (uint64_t)stop->arch->stack_pointer, &top))
		return;
	const struct process_mapping *mapping = process_mapping_at(stop->mappings, top);
	/* A stack that is younger than the mappings has no known end. */
	uint64_t size = mapping ? mapping->range.end - top : UINT64_MAX;
	size_t spare = stop->memory.capacity - stop->memory.count - threads_left * STACK_SHARE;
	if (size > WHOLE_STACK_SIZE || size + RED_ZONE_SIZE > spare)
		size = STACK_SHARE - RED_ZONE_SIZE;
	if (!copy_range(stop, thread->tid, (struct range){top - RED_ZONE_SIZE, top + size}))
		copy_range(stop, thread->tid, (struct range){top, top + size});
}

/* Before or after the stop, another library might lie where a thread was. */
static bool copy_maps(struct stop *stop)
{
	for (ssize_t size = 1; size > 0 && stop->maps.count < stop->maps.capacity;) {
		size = pread(stop->maps_file, stop->maps.items + stop->maps.count,
			     stop->maps.capacity - stop->maps.count, (off_t)stop->maps.count);
		stop->maps.count += (size_t)MAX(size, 0);
	}
	return stop->maps.count < stop->maps.capacity;
}

static void copy_all(struct stop *stop)
{
	pid_t living = 0;
	VECTOR_FOREACH(thread, &stop->threads)
		if (thread->state != THREAD_GONE)
			living = thread->tid;
	VECTOR_FOREACH(range, &stop->wanted)
		copy_range(stop, living, *range);
	for (size_t i = 0; i < stop->threads.count; i++)
		copy_stack(stop, &stop->threads.items[i], stop->threads.count - i - 1);
	stop->outcome = copy_maps(stop) ? STOP_DONE : STOP_OUT_OF_ROOM;
}

/* A thread that is not stopped cannot be detached. The helper's end lets that one go. */
static void release_threads(const struct stop *stop)
{
	VECTOR_FOREACH(thread, &stop->threads)
		if (thread->state == THREAD_STOPPED)
			ptrace(PTRACE_DETACH, thread->tid, NULL, (uintptr_t)thread->pending_signal);
}

/* Seizing waits for an execve() that waits for us, and memory may be on a server that is down. */
static void limit_own_life(void)
{
	sigset_t alarms;
	sigemptyset(&alarms);
	sigaddset(&alarms, SIGALRM);
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	sigprocmask(SIG_UNBLOCK, &alarms, NULL);
	alarm(STOP_SECONDS);
}

static int run_helper(void *data)
{
	struct stop *stop = data;
	setpgid(0, 0);
	limit_own_life();
	if (!seize_new_threads(stop))
		return 0;
	uint64_t began = monotonic_time();
	if (stop_threads(stop, began))
		copy_all(stop);
	release_threads(stop);
	stop->nanoseconds = monotonic_time() - began;
	return 0;
}

struct dwfind_error *stop_and_copy(struct stop *stop)
{
	_Alignas(max_align_t) char stack[HELPER_STACK_SIZE];
	sigset_t all, before;
	sigfillset(&all);
	/* The helper must not run the caller's handlers. It sends no signal at its end, either. */
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid_t helper = clone(run_helper, stack + sizeof(stack), CLONE_VM | CLONE_VFORK, stop);
	struct dwfind_error *error =
		helper < 0 ? error_new(DWFIND_ERROR_UNREADABLE,
				       "cannot start the helper that stops it: %m")
			   : NULL;
	if (!error)
		waitpid(helper, NULL, __WCLONE);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}
