/* Lines of several functions, all in the code of one. */
volatile int sink;

static inline void next(int value);

__attribute__((noinline)) void first(int value)
{
	auto store = [](int stored) {
		sink = stored; /* in the lambda */
	};
	store(value);
	sink = value + 1; /* after the lambda */
	next(value);
}

static inline void next(int value)
{
	sink = value + 2; /* the next function's */
}

int main()
{
	first(1);
}
