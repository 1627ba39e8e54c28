/* A program that says when it runs, and then waits until its input ends. */
#include <stdio.h>

#ifndef STEP
#define STEP 3
#endif

struct shelf {
	long items;
	long capacity;
	const char *label_that_both_programs_share;
};

static inline __attribute__((always_inline)) long weigh(const struct shelf *shelf)
{
	return shelf->items * STEP + getchar();
}

__attribute__((noinline)) long restock(struct shelf *shelf, long amount)
{
	shelf->items += amount;
	return weigh(shelf);
}

int main(int argc, char **argv)
{
	struct shelf shelf = {argc, 100, argv[0]};
	printf("%p\n", (void *)restock);
	fflush(stdout);
	return restock(&shelf, argc) == 1000;
}
