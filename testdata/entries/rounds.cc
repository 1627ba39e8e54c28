// Two loops at the start of a function, of which one is made of its calls of itself.
volatile int sink;

[[gnu::noinline]] void counts(int count)
{
	for (int i = 0; i < count; i++)
		sink = i;
}

[[gnu::noinline]] void descends(int depth)
{
	counts(depth);
	if (depth > 0)
		descends(depth - 1);
}

int main(int count, char **)
{
	counts(count + 4);
	descends(count + 4);
}
