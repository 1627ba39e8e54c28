/* Inlined functions in the shapes that make an entry hard to find. Each has one caller. */
#define INLINE static inline __attribute__((always_inline))
#define CALLER __attribute__((noinline))

struct node {
	struct node *next;
	int value;
};

volatile int sink;
int table[64];
struct node chain[5] = {{chain + 1, 1}, {chain + 2, 2}, {chain + 3, 3}, {chain + 4, 4}, {0, 5}};

CALLER int use(int value)
{
	sink = value;
	return sink;
}

CALLER __attribute__((noreturn)) void give_up(void)
{
	for (;;)
		use(0);
}

/* The caller's test decides this one, so the start is duplicated. */
INLINE int threaded(int kind, int value)
{
	if (kind == 3)
		return use(value) + 1;
	return use(value * 7) * use(kind);
}

CALLER int threads(int kind, int value)
{
	if (kind == 3)
		value = use(value + 9);
	else
		sink = kind;
	return threaded(kind, value) + 2;
}

INLINE void unrolled(int value)
{
	if (use(value) > 1)
		use(-value); /* in each round */
}

CALLER void unrolls(int base)
{
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		unrolled(base + i);
		if (sink == 99)
			break;
	}
}

/* The caller's loop is rotated, so the first test stands before it and at its end. */
INLINE int rotated(int *left)
{
	if (*left == 0)
		return 0;
	table[*left] = use(*left);
	--*left;
	return 1;
}

CALLER void rotates(int *left)
{
	while (rotated(left))
		if (use(1) == 7)
			use(2);
}

INLINE struct node *looping(struct node *at, int wanted)
{
	for (;;) {
		if (use(at->value) == wanted)
			return at;
		at = at->next;
	}
}

CALLER int loops(struct node *first, int wanted)
{
	use(wanted);
	looping(first, wanted); /* only a call */
	return use(0);
}

INLINE int switching(int kind, int value)
{
	switch (kind) {
	case 0:
		return use(value);
	case 1:
		return use(value + 3) * 5;
	case 2:
		return use(value * 9) - kind;
	case 3:
		return use(use(value)) ^ 77;
	case 4:
		return use(4) + use(value);
	case 5:
		give_up();
	default:
		return 0;
	}
}

CALLER int switches(int kind, int value)
{
	return use(switching(kind, value)) + 1;
}

INLINE int in_case(int value)
{
	return value > 2 ? use(value) : use(value * 11) + 1;
}

CALLER int has_cases(int kind, int value)
{
	switch (kind) {
	case 0:
		value = use(5);
		/* fall through */
	case 1:
		return in_case(value) + 4;
	case 2:
		return use(8) * 3;
	case 3:
		return use(9) - 6;
	case 4:
		return use(10) ^ 12;
	}
	return 0;
}

/* The product does not change, so it is worked out before the caller's loop. */
INLINE int hoisted(int value, int factor)
{
	sink = value;
	return value * 29 + factor * factor;
}

CALLER int hoists(int count, int factor)
{
	int sum = 0;
	for (int i = 0; i < count; i++)
		sum += hoisted(use(i), factor);
	return sum;
}

/* Its first statement has the line of its name. */
INLINE int one_line(int value) { use(value); return use(value + 1); }

#define DEFINE_PAIR(name)                                                                          \
	INLINE int inner_##name(int value)                                                         \
	{                                                                                          \
		use(value);                                                                        \
		use(value + 2);                                                                    \
		return use(value + 4);                                                             \
	}                                                                                          \
	CALLER int outer_##name(int value)                                                         \
	{                                                                                          \
		return inner_##name(use(value)) + one_line(value);                                 \
	}
DEFINE_PAIR(of_macro)

#define THREE_STEPS(value)                                                                         \
	do {                                                                                       \
		use(value);                                                                        \
		if (sink & 1)                                                                      \
			use(value + 1);                                                            \
		use(value + 2);                                                                    \
	} while (0)

CALLER void has_lines(int value)
{
	THREE_STEPS(value); /* a macro */
	int sum = use(value) + /* resumed */
		  use(value + 1) * use(3);
	if (sum > 9)
		use(sum); /* now and then */
}

CALLER int recursive(const struct node *at, int sum)
{
	if (!at)
		return use(sum);
	return recursive(at->next, sum + use(at->value));
}

CALLER void spinning(volatile int *left)
{
	do
		--*left;
	while (*left > 0);
}

int main(void)
{
	for (int i = 0; i < 5; i++) {
		int n = use(i), left = n;
		threads(n, i);
		unrolls(n);
		rotates(&left);
		loops(chain + n / 2, n + 1);
		switches(n, i);
		has_cases(n, i);
		hoists(n, use(3));
		outer_of_macro(n);
		has_lines(n);
		recursive(chain + n, use(0));
		left = n;
		spinning(&left);
	}
	return 0;
}
