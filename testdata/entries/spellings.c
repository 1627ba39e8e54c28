/* Both calls of next_of() are entered at one address. */
struct bin {
	int count;
	struct bin *next;
};

static inline struct bin *next_of(struct bin *bin)
{
	return bin->next;
}

__attribute__((noipa)) int both(struct bin *first, struct bin *second)
{
	struct bin *a = next_of(first);
	struct bin *b = next_of(second);
	return a->count * b->count;
}

int main(void)
{
	struct bin bin = {0, &bin};
	return both(&bin, &bin);
}
