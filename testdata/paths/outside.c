/* What the compiler must not see through. */
volatile int last;

int use(int value)
{
	return value;
}

void note(int value)
{
	last = value;
}
