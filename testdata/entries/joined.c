/* Inlined copies whose ways the compilers merge. main() takes each way once. */
volatile int sink;

__attribute__((noinline)) void note(int number)
{
	sink = number;
}

static inline __attribute__((always_inline)) int checked(int count)
{
	int result = 0;
	if (count < 0)
		return -22;
	note(100);
	return result;
}

static inline __attribute__((always_inline)) void rounds(int count, int mark)
{
	for (int i = 0; i < count; i++)
		note(mark);
	note(7);
}

__attribute__((noinline)) void host(int count)
{
	for (int i = 0; i < 3 + count; i++)
		checked(sink);
	sink++;
	if (sink & 1)
		rounds(count, 1);
	else
		rounds(count, 2);
}

int main(void)
{
	host(sink - 1);
	host(sink);
}
