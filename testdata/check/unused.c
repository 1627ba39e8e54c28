/* With --gc-sections the big function goes, and its range starts at 0 and covers main(). */
static volatile int sink;

void unused(void)
{
	__asm__(".fill " SIZE ", 1, 0x90");
	sink++;
}

int main(void)
{
	return sink;
}
