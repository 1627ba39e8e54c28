/* Crashes after tail calls. The argument chooses which. -DLIBRARY and -DPROGRAM build its halves. */
#include <string.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

int store(int *slot, int step);
int commit(int *slot, int step);

#ifndef PROGRAM
APART int store(int *slot, int step)
{
	return *slot += step;
}

APART int commit(int *slot, int step)
{
	return store(slot, step + 1); /* the jump in commit */
}
#endif

#ifndef LIBRARY
int *volatile nowhere;
volatile int one = 1;
int (*volatile hook)(int *, int) = store;

APART int elsewhere(int step)
{
	return step * one;
}

APART int submit(int *slot, int step)
{
	if (!one)
		return elsewhere(step);
	return commit(slot, step * 2); /* the jump in submit */
}

APART int left(int *slot)
{
	return store(slot, one);
}

APART int right(int *slot)
{
	return store(slot, -one);
}

APART int forks(int *slot)
{
	return one ? left(slot) : right(slot);
}

APART int before_fork(int *slot)
{
	return forks(slot + one);
}

APART int through_hook(int *slot)
{
	return hook(slot, one);
}

/* The known way is not the one taken. clang describes only that one. */
APART int hook_or_commit(int *slot, int (**table)(int *, int))
{
	return one ? table[one](slot, 1) : commit(slot, 2);
}

APART int calls_twice(int (*function)(int *, int))
{
	return function(nowhere, 3) + function(nowhere, 4) * one;
}

int main(int count, char **words)
{
	int (*table[])(int *, int) = {hook, hook};
	const char *how = count > 1 ? words[1] : "";
	if (strcmp(how, "fork") == 0)
		return before_fork(nowhere) == one;
	if (strcmp(how, "hook") == 0)
		return through_hook(nowhere) == one;
	if (strcmp(how, "either") == 0)
		return hook_or_commit(nowhere, table) == one;
	if (strcmp(how, "pointer") == 0)
		return calls_twice(one ? submit : hook) == one;
	return submit(nowhere, 21) == one;
}
#endif
