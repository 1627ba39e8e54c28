/* A stripped Go program. The queries suit testdata/damage/go_tables.S. */
#include "harness.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	return mutate_in_place(data, size, max_size, seed);
}

static void ask_everything(struct dwfind_target *target)
{
	ask_lines(target, "main.weigh");
	ask_lines(target, "sample.go");
	ask_sites(target, "*");
	ask_sites(target, "*:*");
	ask_sites(target, "main.scale%exit");
	ask_sites(target, "main.visti");
	ask_probe(target, "main.*%exit $retval");
	ask_address(target, "main.visit+7");
	ask_address(target, "main.other+2");
	ask_cfi(target, "main.visit");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	ask_of_image((struct bytes){data, size}, ask_everything);
	return 0;
}
