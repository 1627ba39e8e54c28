/* Defines what shop.c only declares, and has a function of the same name as one there. */
struct shelf { long width; int height; };

extern volatile long sink;

static __attribute__((noinline)) void twin(long right) { sink = right; }

struct shelf *find_shelf(void)
{
	static struct shelf shelf = {80, 190};
	twin(sink);
	return &shelf;
}
