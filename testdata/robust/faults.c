/*
 * Preloaded to make things fail. FAIL_ALLOCATION=N fails the Nth allocation, and with 0
 * their number goes to standard error. INTERRUPT_WRITE raises SIGINT half way through a big write.
 * CRASH_IN_FLUSH goes through a null pointer at the first fflush(), while errno tells of no memory.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	BIG_WRITE = 1 << 20,
};

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *old, size_t size);

static atomic_long allocations;
static long doomed = -1;

__attribute__((constructor)) static void start(void)
{
	const char *number = getenv("FAIL_ALLOCATION");
	doomed = number ? atol(number) : -1;
}

__attribute__((destructor)) static void finish(void)
{
	if (doomed == 0)
		fprintf(stderr, "%ld\n", atomic_load(&allocations));
}

static bool fails(void)
{
	if (doomed < 0 || ++allocations != doomed)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	return size && fails() ? NULL : __libc_realloc(old, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return fails() ? NULL : __libc_memalign(alignment, size);
}

void *mmap64(void *place, size_t size, int protection, int flags, int fd, off64_t offset)
{
	return fails() ? MAP_FAILED
		       : (void *)syscall(SYS_mmap, place, size, protection, flags, fd, offset);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
	bool is_cut = size >= BIG_WRITE && getenv("INTERRUPT_WRITE");
	ssize_t written = syscall(SYS_write, fd, bytes, is_cut ? size / 2 : size);
	if (is_cut)
		raise(SIGINT);
	return written;
}

int fflush(FILE *stream)
{
	if (getenv("CRASH_IN_FLUSH")) {
		errno = ENOMEM;
		*(volatile int *)NULL = 0;
	}
	return fflush_unlocked(stream);
}
