/* Dies in an inlined function. With no sanitizer, its handler prints a backtrace. */
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef PADDING
#define PADDING
#endif

int tally[4]; /* the global */
int *volatile cells;

static void on_fault(int number)
{
	void *frames[16];
	PADDING;
	int count = backtrace(frames, 16); /* takes the trace */
	backtrace_symbols_fd(frames, count, STDOUT_FILENO);
	_exit(number);
}

static inline __attribute__((always_inline)) void poke(int *cell)
{
	tally[1] = 1;
	*(volatile int *)cell = 7; /* the fault */
}

__attribute__((noinline)) void fill(int *row, int index)
{
	poke(row + index); /* calls poke */
	tally[2]++;
}

int main(int count, char **words)
{
	if (count > 1 && words[1][0] == 'h')
		cells = malloc(4 * sizeof(int));
	if (count > 1 && words[1][0] == 'b')
		signal(SIGSEGV, on_fault);
	fill(cells, 4); /* calls fill */
	return tally[3];
}
