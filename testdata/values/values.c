/* Each function is called once, with values that tests/support/known_values.py knows. */
#include <stddef.h>
#include <stdint.h>

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif

struct flags {
	uint8_t lead;
	unsigned kind : 3, urgent : 1, hops : 6;
	uint64_t wide : 40;
	int delta : 4;
};

struct __attribute__((packed)) tight {
	unsigned head : 7, across : 30;
};

struct node {
	int id;
	struct node *next;
	const char *name;
	char tag[8];
	short grid[2][3];
	struct flags flags;
	struct tight tight;
	union {
		int port;
		struct {
			short low, high;
		};
	};
	const char *words[2];
	struct hidden *hidden;
};

struct pair {
	long from, to;
};

struct halves {
	uint32_t first, second;
};

extern int elsewhere;
struct hidden *hidden_new(void);

volatile long sink;
__attribute__((used)) int counter = -41;
__attribute__((used)) int table[4] = {10, 20, 30, 40};
__attribute__((used)) char banner[] = "hello";
__attribute__((used)) struct node *current;
__thread int per_thread = 5;

KEPT void consume(const volatile void *pointer)
{
	__asm__ volatile("" : : "r"(pointer) : "memory");
}

KEPT long scalars(signed char tiny, unsigned short small, int negative, long big)
{
	return tiny + small + negative + big + per_thread + elsewhere;
}

KEPT long many(long a, long b, long c, long d, long e, long f, long g, long h, int last)
{
	long saved = sink;
	consume(&saved);
	return a + b + c + d + e + f + g + h + last + saved;
}

KEPT int members(struct node *node, const char *text, int *numbers, const char **list)
{
	consume(node);
	consume(text);
	consume(numbers);
	consume(list);
	return -7;
}

KEPT long pieces(struct pair pair, struct halves halves)
{
	return pair.from * pair.to + halves.first * halves.second;
}

KEPT int escapes(int seen, int other)
{
	consume(&seen);
	return seen + other;
}

KEPT int locals(int seed)
{
	static int calls = 8;
	const int below = -5;
	const unsigned char above = 200;
	const short middle = 200;
	int box[3] = {seed, seed + 1, seed + 2};
	struct pair span = {seed, -seed};
	calls++;
	consume(box);
	consume(&span);
	consume(&calls); /* all are set */
	{
		volatile int seed = 99;
		consume(&seed); /* seed is hidden */
	}
	return box[1] * below + above + middle + seed;
}

static inline __attribute__((always_inline)) void inlined(struct node *inner, int constant)
{
	consume(inner);
	sink = constant;
}

KEPT void host(struct node *outer)
{
	consume(NULL);
	inlined(outer, -3);
	consume(outer);
}

KEPT int loops_first(int rounds)
{
	do
		sink = rounds;
	while (--rounds);
	return rounds;
}

int main(int argc, char **argv)
{
	static struct node second = {.id = 2, .name = "second"};
	struct node first = {.id = 1,
			     .next = &second,
			     .name = "first",
			     .tag = "tag",
			     .grid = {{1, 2, 3}, {4, 5, -6}},
			     .flags = {255, 5, 1, 37, 0x8123456789, -2},
			     .tight = {100, 0x2345678f},
			     .low = 6,
			     .high = -7,
			     .words = {"one", "two"},
			     .hidden = hidden_new()};
	(void)argv;
	current = &first;
	sink = scalars(-3 * argc, 65000 * argc, -70000 * argc, 123456789L * argc);
	sink = many(argc, 2, 3, 4, 5, 6, 7, 8, -9);
	sink = members(&first, "text", &table[1], first.words);
	sink = pieces((struct pair){11, -22}, (struct halves){33, 44});
	sink = escapes(55, 66);
	sink = locals(6 + argc);
	host(&first);
	return loops_first(2 + argc);
}
