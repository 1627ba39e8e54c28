/* Two functions that compile to the same code, of which GCC describes only one. */
#include <stdio.h>

int net_weight(const int *grams, int count)
{
	int sum = 0;
	for (int i = 0; i < count; i++)
		sum += grams[i];
	return sum;
}

int net_price(const int *cents, int count)
{
	int sum = 0;
	for (int i = 0; i < count; i++)
		sum += cents[i];
	return sum;
}

int main(int argc, char **argv)
{
	(void)argv;
	printf("%d %d\n", net_weight(&argc, 1), net_price(&argc, 1));
	return 0;
}
