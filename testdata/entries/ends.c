/* Functions that end, and call, in several ways. main() fixes each value. */
#include <stdlib.h>

#define KEEP __attribute__((noinline))

volatile long sink;
long target;

struct box {
	long width;
};

KEEP long leaf(long value)
{
	sink = value;
	return sink + 1;
}

KEEP long two_ways(long value) /* Reading `sink` keeps its tail call unconditional. */
{
	if (value > 10)
		return (void)sink, leaf(value); /* a tail call */
	sink = value;
	return sink * 2;
}

KEEP __attribute__((noreturn)) void stop(void)
{
	exit(0);
}

KEEP long many(long a, long b, long c, long d, long e, long f, long seventh, struct box *eighth)
{
	sink = a + b + c + d + e + f;
	return seventh + eighth->width;
}

static inline long doubled(long amount)
{
	long result = leaf(amount);
	if (result > 100)
		result = leaf(result);
	return result;
}

long (*volatile hook)(long) = two_ways;

KEEP long caller(long start)
{
	struct box box = {start + 30};
	long sum = leaf(start); /* a plain call */
	sum += many(sum, start, sink, sink, sink, sink, start + 70, &box);
	sum += doubled(start + 2) * sum; /* an inlined call */
	sum += hook(start + 3);
	return sum;
}

int main(void)
{
	two_ways(sink + 20);
	caller(sink - 15);
	stop();
}
