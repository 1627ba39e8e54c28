/* Crashes under frames whose variables are known from this source. The argument chooses how. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

enum state { IDLE, BUSY };

struct job {
	int id;
	enum state state;
	const char *name;
	struct job *next;
	unsigned urgent : 1, tries : 5;
	short sizes[3];
};

struct pair {
	long low, high;
};

/* No compiler can know these. */
volatile long one = 1, sink;
volatile double half = 0.5;
int *volatile nowhere = (int *)0x20;
const char *volatile wild = (const char *)0x40;

/* It overwrites all the argument registers, and those that it has to save. */
APART long crash(long code, double ratio)
{
#ifdef __x86_64__
	__asm__ volatile("mov $-1, %%rbx; mov $-1, %%r12; mov $-1, %%r13; mov $-1, %%r14\n"
			 "mov $-1, %%r15; mov $-1, %%rsi; mov $-1, %%rdx; mov $-1, %%rcx; mov $-1, %%rdi"
			 ::: "rbx", "r12", "r13", "r14", "r15", "rsi", "rdx", "rcx", "rdi");
#else
	__asm__ volatile("mov x19, -1; mov x20, -1; mov x21, -1; mov x22, -1; fmov d8, xzr\n"
			 "fmov d9, xzr; mov x0, -1; mov x1, -1; mov x2, -1; mov x3, -1"
			 ::: "x19", "x20", "x21", "x22", "d8", "d9", "x0", "x1", "x2", "x3");
#endif
	*nowhere = 1;
	half = ratio;
	return code;
}

/* Its arguments are dead at the call, so only its caller's call site has them. */
APART long forgets(long first, int second, long from_global)
{
	sink = first + second + from_global;
	return crash(one * 77, half * 5) + one;
}

static inline __attribute__((always_inline)) long inlined(long width, long base)
{
	long area = width * base;
	return forgets(1234, -5, one * 999) * area + width;
}

APART long holds(struct job *job, struct pair pair, double scale, const char *text,
		 const char *bad, long (*callback)(long, double))
{
	static int calls = 40;
	long depth = one * 3;
	bool is_set = one;
	char buffer[8] = "local";
	__asm__ volatile("" : : "r"(buffer), "r"(&calls) : "memory");
	calls++;
	{
		long depth = one * 4;
		sink = inlined(one * 6, one * 7) + depth;
	}
	half = scale;
	sink = is_set;
	__asm__ volatile("" : : "r"(job), "r"(text), "r"(bad), "r"(callback), "r"(pair.low),
			 "r"(pair.high));
	return depth;
}

APART long passes_on(long code)
{
	return crash(code, half) + one;
}

static __attribute__((noinline)) void pokes(void)
{
	*nowhere = 1;
}

static __attribute__((noinline)) void pokes_twice(void)
{
	pokes();
	pokes();
}

/* GCC sees which registers these leave alone, and keeps its values in those. */
APART void trusts(long whole, double real)
{
	pokes_twice();
	sink = whole;
	half = real;
}

/* `token` is an entry value at each level, and so rests on all the levels outside. */
APART long hands_down(long token, long level)
{
	long result = level ? hands_down(token, level - 1) : crash(one, half);
	sink = level;
	return result;
}

/* GCC makes a clone that is not passed `unused`. */
static __attribute__((noinline)) long cloned(long used, long unused)
{
	return crash(used, half) + one;
}

/* The call site in main says what the first of these got, and not what the one that crashes has. */
APART long pong(long count, long mark);

APART long ping(long count, long mark)
{
	sink = mark;
	if (count)
		return pong(count - 1, one * 2);
	return crash(one, half) + one;
}

APART long pong(long count, long mark)
{
	return ping(count, mark + one);
}

/* The same where the call went to one function, and a jump through a pointer to another. */
long (*volatile hook)(long, int, long) = forgets;

APART long forwards(long first, int second, long third)
{
	return hook(first + one, second * 2, third);
}

/* Each thread's block has both, and the first moves the second off its start. */
_Alignas(64) __thread char spacer[3] = "ab";

APART long sized_late(int count)
{
	static __thread int own = 50;
	short squares[count];
	for (int i = 0; i < count; i++)
		squares[i] = i * i * one;
	own += spacer[one] == 'b';
	__asm__ volatile("" : : "r"(squares), "r"(&own) : "memory");
	return crash(one, half) + squares[one] + count;
}

int main(int count, char **words)
{
	struct job other = {8}, job = {7, BUSY, "backup", &other, 1, 19, {1, -2, 3}};
	const char *how = count > 1 ? words[1] : "";
	if (strcmp(how, "deep") == 0)
		sink = hands_down(4242, one * 3000);
	else if (strcmp(how, "passed") == 0)
		sink = passes_on(one * 66);
	else if (strcmp(how, "trust") == 0)
		trusts(one * 88, half * 7);
	else if (strcmp(how, "clone") == 0)
		sink = cloned(one, 31) + cloned(one + 1, 32);
	else if (strcmp(how, "cycle") == 0)
		sink = ping(1, 55);
	else if (strcmp(how, "late") == 0)
		sink = sized_late(one * 4);
	else if (strcmp(how, "hook") == 0)
		sink = forwards(10, 20, 30);
	else
		sink = holds(&job, (struct pair){one * 11, one * -12}, half * 3, one ? "constant" : "",
			     wild, one ? crash : NULL);
	return 0;
}
