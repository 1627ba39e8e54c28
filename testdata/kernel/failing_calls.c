/*
 * Makes system calls fail in known ways, each in a process of its own that does nothing else.
 * Prints the name of each way, the ID of its process and the errno.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define FAIL(name, ...)                                                                            \
	do {                                                                                       \
		int status, child = fork();                                                        \
		if (child == 0)                                                                    \
			_exit(syscall(__VA_ARGS__) == -1 ? errno : 0);                             \
		waitpid(child, &status, 0);                                                        \
		printf("%s %d %d\n", name, child, WEXITSTATUS(status));                            \
	} while (0)

int main(void)
{
	long writable = open("/tmp/file", O_WRONLY | O_CREAT, 0600);
	long readable = open("/tmp/file", O_RDONLY);
	long folder = open("/tmp", O_RDONLY);
	long poller = epoll_create1(0);
	long self = getpid(), page = getpagesize();
	char buffer[128] = "";
	symlink("file", "/tmp/link");

	FAIL("read-write-only", SYS_read, writable, buffer, 1L);
	FAIL("read-epoll", SYS_read, poller, buffer, 1L);
	FAIL("read-into-kernel", SYS_read, readable, -page, 1L);
	FAIL("write-read-only", SYS_write, readable, buffer, 1L);
	FAIL("map-nothing", SYS_mmap, 0L, 0L, PROT_READ, MAP_PRIVATE, readable, 0L);
	FAIL("map-write-only", SYS_mmap, 0L, page, PROT_READ, MAP_PRIVATE, writable, 0L);
	FAIL("map-to-write", SYS_mmap, 0L, page, PROT_WRITE, MAP_SHARED, readable, 0L);
	FAIL("map-folder", SYS_mmap, 0L, page, PROT_READ, MAP_PRIVATE, folder, 0L);
	FAIL("protect-unaligned", SYS_mprotect, 1L, page, PROT_READ);
	FAIL("pipe-flags", SYS_pipe2, buffer, O_APPEND);
	FAIL("dup-onto-itself", SYS_dup3, readable, readable, 0L);
	FAIL("socket-flags", SYS_socket, AF_UNIX, SOCK_STREAM | 1 << 8, 0L);
	FAIL("socket-family", SYS_socket, 1000L, SOCK_STREAM, 0L);
	FAIL("open-link", SYS_openat, AT_FDCWD, "/tmp/link", O_RDONLY | O_NOFOLLOW);
	FAIL("open-folder-to-write", SYS_openat, AT_FDCWD, "/tmp", O_WRONLY);
	FAIL("catch-kill", SYS_rt_sigaction, SIGKILL, buffer, NULL, 8L);
	FAIL("unshare-flags", SYS_unshare, 1L);
	FAIL("limit-order", SYS_prlimit64, 0L, RLIMIT_CORE, &(struct rlimit){2, 1}, NULL);
	FAIL("signal-number", SYS_kill, self, 1000L);
	FAIL("direct-folder", SYS_fcntl, folder, F_SETFL, O_DIRECT);
	return 0;
}
