/* Over 64 bytes of calls lie between two steps of the CFI, so the advance takes a whole byte. */
void step(int n);

void first(void)
{
	step(0), step(1);
}

int far_steps(int n)
{
	step(1), step(2), step(3), step(4), step(5), step(6), step(7), step(8);
	return n;
}
