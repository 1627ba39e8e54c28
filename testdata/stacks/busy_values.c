/* Spins under a frame whose variables lie in the stack, the heap, and the file's constants and data. */
#include <stdlib.h>
#include <time.h>

struct point {
	int x, y;
};

volatile long sink;

__attribute__((noipa)) void spin(void)
{
	for (long i = 0; i < 1000000; i++)
		sink = i;
}

__attribute__((noipa)) void work(struct point *on_stack, struct point *on_heap, const char *label,
				 int passed)
{
	static volatile int in_data = 5;
	in_data = passed;
	spin();
	__asm__ volatile("" : : "r"(on_stack), "r"(on_heap), "r"(label));
}

int main(void)
{
	struct point point = {1, 2}, *other = calloc(1, sizeof(*other));
	while (clock() < CLOCKS_PER_SEC / 10)
		work(&point, other, "constant", 99);
	return 0;
}
