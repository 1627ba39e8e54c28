#include "gauge.h"

volatile int sink;
int scale(int n);

static __attribute__((noinline)) int helper(int n)
{
	return sink + n;
}

__attribute__((noinline)) int measure(int n)
{
	/* A comment has no code. */
	sink = n * 3;

	record(n);
	if (sink > 5)
		sink = helper(n);
	return sink;
}

int main(int argc, char **argv)
{
	record(argv != 0);
	return measure(argc) + scale(argc);
}
