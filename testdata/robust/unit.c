/* Linked many times over, with another number for NNNN in each copy. */
#define TEN(M, n) M(n##0) M(n##1) M(n##2) M(n##3) M(n##4) M(n##5) M(n##6) M(n##7) M(n##8) M(n##9)
#define TENS(n) TEN(MEMBER, n)
#define HUNDRED(n) TENS(n##0) TENS(n##1) TENS(n##2) TENS(n##3) TENS(n##4) HALF(n)
#define HALF(n) TENS(n##5) TENS(n##6) TENS(n##7) TENS(n##8) TENS(n##9)
#define MEMBER(n) int member_##n;

/* It gives the unit some 16 KB of debuginfo. */
struct bulk {
	HUNDRED(0) HUNDRED(1) HUNDRED(2) HUNDRED(3) HUNDRED(4)
	HUNDRED(5) HUNDRED(6) HUNDRED(7) HUNDRED(8) HUNDRED(9)
};

static inline int shared(volatile struct bulk *bulk, int step)
{
	bulk->member_001 += step;
	return bulk->member_002;
}

__attribute__((noinline)) static int local(struct bulk *bulk, int step)
{
	return step > 3 ? shared(bulk, step) : 0;
}

int own_NNNN(struct bulk *bulk, int step)
{
	return shared(bulk, step) * local(bulk, step + 1);
}
