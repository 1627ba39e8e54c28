/* Prints its load address and a return address, and then waits for its input to end. */
#include <stdio.h>

extern const char __ehdr_start[];
volatile int sink;

__attribute__((noinline)) void report(void)
{
	printf("%p %p\n", (const void *)__ehdr_start, __builtin_return_address(0));
	fflush(stdout);
	getchar();
}

static inline __attribute__((always_inline)) void inner(void)
{
	report(); /* the call */
}

static inline __attribute__((always_inline)) void middle(void)
{
	inner(); /* in middle */
}

__attribute__((noinline)) void outer(void)
{
	middle(); /* in outer */
	sink = 1; /* after the call */
}

__attribute__((noinline)) int face(void) { return sink; /* a name of hex digits */ }

int main(void)
{
	outer();
	return face() != 1;
}
