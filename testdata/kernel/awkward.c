/* Functions that start with instructions which take no uprobe. It prints what they computed. */
#include <stdio.h>

typedef int vector __attribute__((vector_size(16)));

/* lock xadd overwrites the register that brings `step`. */
__attribute__((noipa)) void add(int *counter, int step)
{
	__asm__ volatile("lock xadd %0, %1" : "+r"(step), "+m"(*counter));
}

__attribute__((noipa)) void fill(char *place, int unused, int spare, unsigned long size)
{
	__asm__ volatile("rep stosb" : "+D"(place), "+c"(size) : : "memory");
}

/* The opcode of vpor is that of a short jump. */
__attribute__((noipa, target("avx"))) vector join(vector a, vector b, int tag)
{
	return a | b;
}

int main(void)
{
	int counter = 0;
	char buffer[9];
	vector bits = {0};
	for (int i = 0; i < 5; i++) {
		add(&counter, 10 + i);
		fill(buffer, 20 + i, 0, sizeof(buffer));
		bits = join(bits, (vector){1 << i}, 30 + i);
	}
	printf("%d %d\n", counter, bits[0]);
	return 0;
}
