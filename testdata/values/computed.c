/* Locals that no instruction computes, so that only their expressions are left. */
static volatile long sink;

__attribute__((noipa)) void compute(long a, long b, int c, unsigned char d, const long *p)
{
	long sum = a + b + 7, difference = b - a - 9, product = -3 * a * b;
	long quotient = a / b, shifted = a >> 2, widened = c;
	unsigned long halved = (unsigned long)a >> 1, rest = (unsigned long)b % 3;
	long smaller = a < b ? a : b, size = a < 0 ? -a : a, loaded = p[-1] + p[1];
	int is_less = a < b, scaled = d << 9, mixed = (c ^ 0x55) | 3;
	__asm__ volatile("nop" : : : "memory"); /* all are known */
}

int main(int count, char **words)
{
	const long numbers[] = {10, 20, -45};
	compute(-47 * count, 5, -70000, 200, &numbers[1]);
	return 0;
}
