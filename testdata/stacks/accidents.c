/* For cores. The argument picks the accident, which happens under: victim, outer, main. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

int *volatile nowhere;
void (*volatile no_function)(void);
volatile int sink, parked;

KEEP void handler(int signal_number, siginfo_t *info, void *context)
{
	*nowhere = signal_number + (info != context);
}

static void catch_faults_on_another_stack(void)
{
	static char memory[1 << 16];
	sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof(memory)}, NULL);
	struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};
	sigaction(SIGSEGV, &action, NULL);
}

KEEP void park(void)
{
	for (;;)
		parked = 1;
}

KEEP void *worker(void *argument)
{
	park();
	sink++;
	return argument;
}

KEEP int compare(const void *a, const void *b)
{
	return *nowhere + (a != b);
}

KEEP void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		*nowhere = 1;
	sink++;
}

static inline __attribute__((always_inline)) void inner_inline(void)
{
	descend(0); /* the call in inner_inline */
	sink++;
}

static inline __attribute__((always_inline)) void outer_inline(void)
{
	inner_inline(); /* the call in outer_inline */
	sink++;
}

/* Overwrites its own return address with zeros. */
KEEP void smash(size_t size)
{
	char buffer[16];
	__asm__("" : : "r"(memset(buffer, 0, size)) : "memory");
	*nowhere = 1;
}

KEEP void coroutine(void)
{
	*nowhere = 1;
}

KEEP void run_coroutine(void)
{
	static char memory[1 << 16];
	static ucontext_t caller, callee;
	getcontext(&callee);
	callee.uc_stack = (stack_t){.ss_sp = memory, .ss_size = sizeof(memory)};
	callee.uc_link = &caller;
	makecontext(&callee, coroutine, 0);
	swapcontext(&caller, &callee);
}

KEEP void victim(const char *accident)
{
	pthread_t thread;
	if (strstr(accident, "caught"))
		catch_faults_on_another_stack();
	if (strstr(accident, "thread") && pthread_create(&thread, NULL, worker, NULL) == 0)
		while (!parked)
			continue;

	if (strstr(accident, "null"))
		no_function();
	else if (strstr(accident, "qsort"))
		qsort((char[2]){0}, 2, 1, compare);
	else if (strstr(accident, "vdso"))
		clock_gettime(CLOCK_MONOTONIC_COARSE, (struct timespec *)nowhere);
	else if (strstr(accident, "smash"))
		smash(64);
	else if (strstr(accident, "coroutine"))
		run_coroutine();
	else if (strstr(accident, "deep"))
		descend(3000);
	else
		outer_inline(); /* the call in victim */
	sink++;
}

KEEP void outer(const char *accident)
{
	victim(accident); /* the call in outer */
	sink++;
}

int main(int argc, char **argv)
{
	if (strcmp(argv[argc - 1], "unlink") == 0)
		unlink(argv[0]);
	outer(argv[argc - 1]); /* the call in main */
	return sink;
}
