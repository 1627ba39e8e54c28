/* Each way out of a function, switches and loops. It is only ever disassembled. */
#include <stdlib.h>

int outside(int value);

__attribute__((noinline)) int inside(int value)
{
	return outside(value) + 1;
}

int tail(int value)
{
	return inside(value + 2);
}

int imported_tail(int value)
{
	return outside(value + 3);
}

int indirect_tail(int (*handler)(int), int value)
{
	return handler(value);
}

int checked(int value)
{
	if (value < 0)
		abort();
	if (value == 7)
		__builtin_trap();
	return value;
}

#define CASE(n) case n: sum += outside(sum * (n + 2)) >> n; break;
#define CASES CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) \
	CASE(9) CASE(10) CASE(11) CASE(12) CASE(13)

int switches(const int *kinds, int rows, int columns)
{
	int sum = 0;
	for (int row = 0; row < rows; row++) {
		for (int column = 0; column < columns; column++) {
			switch (kinds[column]) {
				CASES
			case 14:
				switch (outside(row)) {
					CASES
				}
			}
			if (sum == 99)
				abort();
		}
		sum ^= outside(row);
	}
	return sum;
}
