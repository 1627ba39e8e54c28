extern volatile int sink;

int only_declared(int n);

static inline __attribute__((always_inline)) void record(int n)
{
	sink = n;
}
