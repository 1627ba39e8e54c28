#include "gauge.h"

static __attribute__((noinline)) int helper(int n)
{
	return sink * n;
}

__attribute__((noinline)) int scale(int n)
{
	record(n + 1);
	return helper(n) + 1;
}
