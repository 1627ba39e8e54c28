/* Spends a tenth of a second on several lines, some of them inlined. */
static volatile unsigned state = 1;

static inline unsigned stir(unsigned value)
{
	value ^= value << 13;
	return value ^ value >> 17;
}

int main(void)
{
	for (int round = 0; round < 30000000; round++) {
		state = stir(state);
		state = state % 7 ? state + 1 : state * 3;
	}
	return 0;
}
