/* Preloaded into dwfind. $MISHAP says what befalls it while it has a process stopped. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static pid_t command;

__attribute__((constructor)) static void remember_command(void)
{
	command = getpid();
}

/* The threads are seized by the end of the listing. Leave time for a signal to stop one. */
ssize_t getdents64(int folder, void *buffer, size_t size)
{
	ssize_t count = syscall(SYS_getdents64, folder, buffer, size);
	if (count == 0)
		usleep(20000);
	return count;
}

ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count,
			 const struct iovec *remote, unsigned long remote_count, unsigned long flags)
{
	static int has_struck;
	const char *mishap = getenv("MISHAP");
	if (getpid() != command && !has_struck++) {
		if (strstr(mishap, "stop-command"))
			kill(command, SIGSTOP);
		if (strstr(mishap, "kill-command"))
			kill(command, SIGKILL);
		if (strstr(mishap, "kill-helper"))
			kill(getpid(), SIGKILL);
	}
	return syscall(SYS_process_vm_readv, pid, local, local_count, remote, remote_count, flags);
}
