/* A perf recording, through to its stacks. */
#include "harness.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	return mutate_in_place(data, size, max_size, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	ask_stacks((struct bytes){data, size}, NULL);
	return 0;
}
