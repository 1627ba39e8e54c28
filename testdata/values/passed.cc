// Each parameter's address is taken, so its home is a slot that is still empty at the entry.
#ifdef __clang__
#define TAKER extern "C" __attribute__((noinline))
#else
#define TAKER extern "C" __attribute__((noipa))
#endif
#define KEEP(value) __asm__ volatile("" : : "r"(&value) : "memory")

struct Point { int x, y; };
struct Pair { long first; short second; };
struct Mixed { double real; int whole; };
struct Floats { float a, b; };
struct Big { long a, b, c; };
struct Owner { long held; ~Owner() { KEEP(held); } };

TAKER void after_floats(double real, Point point, Mixed mixed, Pair pair, int last)
{
	KEEP(real); KEEP(point); KEEP(mixed); KEEP(pair); KEEP(last);
}

TAKER Big with_result(Owner owner, Point point, int last)
{
	KEEP(owner); KEEP(point); KEEP(last);
	return {1, 2, 3};
}

TAKER void after_others(Big big, Floats floats, int last)
{
	KEEP(big); KEEP(floats); KEEP(last);
}

// On x86-64 the pair finds only one register free, and `last` takes that.
TAKER void no_room(long a, long b, long c, long d, long e, Pair pair, int last)
{
	KEEP(a); KEEP(b); KEEP(c); KEEP(d); KEEP(e); KEEP(pair); KEEP(last);
}

int main()
{
	after_floats(0.5, {1, 2}, {1.5, 3}, {4, 5}, 6);
	with_result({7}, {8, 9}, 10);
	after_others({11, 12, 13}, {2.5, 3.5}, 14);
	no_room(0, 0, 0, 0, 0, {15, 16}, 17);
}
