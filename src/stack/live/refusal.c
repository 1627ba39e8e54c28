#include "stack/live/refusal.h"

#include "target/files.h"
#include "target/process_files.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#define YAMA_SCOPE "/proc/sys/kernel/yama/ptrace_scope"

enum {
	YAMA_OPEN,
	YAMA_DESCENDANTS,
	YAMA_ADMINISTRATOR,
	YAMA_NOBODY,
};

static bool has_ptrace_capability(void)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
	return syscall(SYS_capget, &header, sets) == 0 &&
	       (sets[CAP_TO_INDEX(CAP_SYS_PTRACE)].effective & CAP_TO_MASK(CAP_SYS_PTRACE));
}

static const char *cause_of(long yama_scope, bool is_filtered)
{
	bool is_capable = has_ptrace_capability();
	if (yama_scope >= YAMA_NOBODY)
		return "kernel.yama.ptrace_scope is 3, which forbids it until the next boot; "
		       "take a core instead";
	if (yama_scope != YAMA_OPEN && !is_capable)
		return "kernel.yama.ptrace_scope restricts it; run as root or with CAP_SYS_PTRACE, "
		       "or use `sysctl kernel.yama.ptrace_scope=0`";
	if (is_filtered)
		return "a seccomp filter is in force here; run outside it, or start the container "
		       "with `--cap-add=SYS_PTRACE`";
	return is_capable ? "a security module such as SELinux or AppArmor may forbid it"
			  : "run as root or with CAP_SYS_PTRACE";
}

struct dwfind_error *explain_refusal(const struct stop *stop)
{
	AUTO_PROCESS struct process thread = {0};
	AUTO_PROCESS struct process self = {.folder = "/proc/self"};
	pid_t tracer, seccomp_mode;
	char *scope;
	TRY_ALLOC(thread.folder = arena_printf(&thread.arena, "/proc/%d", stop->refused_tid));
	TRY(process_status_number(&thread, "TracerPid", &tracer));
	if (tracer)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "it cannot be stopped, since process %d traces it already; detach "
				 "that debugger first",
				 tracer);
	VECTOR_FOREACH(other, &stop->threads)
		if (other->state != THREAD_GONE)
			return error_new(
				DWFIND_ERROR_UNREADABLE,
				"thread %d cannot be stopped though others can, as during an "
				"execve(); try again",
				stop->refused_tid);
	TRY(process_status_number(&self, "Seccomp", &seccomp_mode));
	TRY(read_text_file(&self.arena, YAMA_SCOPE, &scope));
	const char *cause = cause_of(strtol(scope, NULL, 10), seccomp_mode != 0);
	errno = stop->refusal;
	return error_new(DWFIND_ERROR_UNREADABLE, "ptrace is refused (%m): %s", cause);
}
