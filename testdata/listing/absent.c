/* One function for each way of having a name but no code. */
int elsewhere(int n);

static inline void nothing(void)
{
}

__attribute__((visibility("hidden"))) int unused(int n)
{
	return n * 7;
}

int present(int n)
{
	nothing();
	return elsewhere(n) + 1;
}
