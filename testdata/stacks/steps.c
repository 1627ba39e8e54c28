/* To be stopped at each instruction of stepped(), which runs them all under: caller, main. */
#define KEEP __attribute__((noinline))

volatile long sink;

KEEP long callee(long value)
{
	return sink += value;
}

#ifdef STEPPED_ELSEWHERE
long stepped(long a, long b);
#else
/* Its values outlive calls, so it has registers to save and restore. */
KEEP long stepped(long a, long b)
{
	volatile long local[4];
	local[1] = callee(a);
	return callee(b) * a + b + local[1];
}
#endif

KEEP void caller(void)
{
	sink += stepped(sink, sink + 1);
}

int main(void)
{
	caller();
	return sink & 0;
}
