/* Each function takes values of one kind. The tests know what main() passes. */
#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __clang__
#define TAKER __attribute__((noinline)) void
#else
#define TAKER __attribute__((noipa)) void
#endif
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

enum colour { RED, GREEN = 5, BLACK = -2 };
struct flags { int delta : 5; unsigned hops : 6; bool is_up : 1; enum colour colour : 4; };
struct point { int x, y; };
struct pair { long first; short second; };
struct reals { float single; double twice; long double extended; __float128 quad; double complex both; double nothing; };
struct wide { __int128 small, negative; unsigned __int128 big; };
struct shape {
	char name[8], full[3];
	struct point corners[2];
	union { uint16_t word; uint8_t bytes[2]; };
	const char *note;
	struct shape *next;
};
union either { long number; const char *text; };
struct words { const char *a, *b, *c, *d, *e, *f, *g, *h, *i, *j, *k, *l, *m, *n, *o, *p, *q, *r, *s, *t, *u, *v, *w, *x, *y; };

int many[100] = {1, 2, 3};
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
char blank[1000];

TAKER scalars(int negative, unsigned long big, bool truth, enum colour colour, char letter, uint8_t byte)
{
	USE(negative); USE(big); USE(truth); USE(colour); USE(letter); USE(byte);
}

TAKER bits(struct flags *flags, struct flags copy) { USE(flags); USE(copy); }
TAKER records(struct point point, struct pair pair, struct shape shape) { USE(&point); USE(&pair); USE(&shape); }
TAKER numbers(struct reals *reals, struct wide *wide, double in_register) { USE(reals); USE(wide); USE(in_register); }
TAKER text(const char *string) { USE(string); }
TAKER chain(struct shape *shape) { USE(shape); }
TAKER overlap(union either either) { USE(either.number); }
TAKER calls(void (*callback)(const char *), void *data) { USE(callback); USE(data); }
TAKER crowd(struct words *words, const char *last, int after) { USE(words); USE(last); USE(after); }

static inline __attribute__((always_inline)) void derived(int doubled) { text("derived"); }
TAKER computes(int seed) { derived(seed * 2 + 1); USE(seed); }

int main(void)
{
	struct flags flags = {-3, 41, true, BLACK};
	struct shape last = {"end", .note = "tail"};
	struct shape shape = {"box", "abc", {{1, 2}, {3, -4}}, {0x0201}, "a note", &last};
	struct reals reals = {0.1f, -2.5e300, 1.25L, -3.5Q, 1.5 + 2 * I, NAN};
	struct wide wide = {-5, -((__int128)1 << 64), (unsigned __int128)0xabc << 100 | 1};
	char *page = mmap(0, 3 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	munmap(page + 2 * 4096, 4096);
	memset(page, 'x', 2 * 4096);
	strcpy(page + 2 * 4096 - 5, "edge");
	const char *words[25];
	for (int i = 0; i < 25; i++)
		words[i] = "word";

	scalars(-7, -1UL, true, GREEN, 'q', 200);
	scalars(0, 0, false, 3, '\n', 0);
	bits(&flags, flags);
	records((struct point){3, -4}, (struct pair){1L << 40, -2}, shape);
	numbers(&reals, &wide, 1.0);
	text("plain");
	text("");
	text("a\"b\\c\n\033[0m\xff\xc3\xa9");
	text(page);
	text(page + 2 * 4096 - 5);
	text(0);
	text(page + 2 * 4096);
	text(blank);
	chain(&shape);
	chain(&last);
	chain(0);
	chain((struct shape *)(page + 2 * 4096));
	overlap((union either){.number = 16});
	calls(text, (void *)0x1234);
	calls(0, 0);
	crowd((struct words *)words, "last", 9);
	computes(20);
	return 0;
}
