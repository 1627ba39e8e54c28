/* Lines to which clang gives several statement rows. They are probed without this source. */
#include "ways.h"

#define APART __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))

volatile int sink;
int table[64];

APART int work(int n)
{
	return (sink = sink * 5 + n + 1) >> 3 & 0xffff;
}

INLINE int choose(int a, int b)
{
	int i, n = a;
	for (i = 0; i < 2; i++) {
		LEAVE_IF(work(b) & 1);
	}
	work(n);
	return n & 1;
}

APART int duplicated(int a, int b)
{
	int i, n = a ^ b;
	if (a > 4 && b & 1) {
		{
			LEAVE_IF(work(b) & 1);
			sink = n;
		}
		return n;
	}
	if (choose(a, b)) {
		if (work(n) % 3 == 0) {
			LEAVE_IF(work(b) & 1);
			n += a * b;
		}
		n += a * b; /* on two ways */
		return n;
	}
	n += choose(n & 7, b);
	return n;
}

APART int unrolled(int a, int b)
{
	int i, n = a ^ b;
	for (i = 0; i < 2; i++) {
		if (table[a] > 2) { /* in two rounds */
			n += a * b;
		}
		LEAVE_IF(work(b) & 1);
	}
	if (work(a) & 1) {
		sink = a;
		return work(n);
	} else {
		return -1;
	}
	sink = n;
	return n;
}

APART int rotated(int a, int b)
{
	int i, n = a ^ b;
	for (i = 0; i < b; i++) { /* a loop */
		n += work(n) & 3;
		n = 0;
	}
	if (b < 2 || a == 5) {
		return 0;
	}
	work(n);
	return n;
}

int main(void)
{
	for (int i = 0; i < 40; i++)
		sink += duplicated(i / 5, i % 5) + unrolled(i / 5, i % 5) + rotated(i / 5, i % 5);
	return 0;
}
