/* A core file, through to its stacks. */
#include "harness.h"

#include <elf.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	return mutate_in_place(data, size, max_size, seed);
}

/* The cores of qemu-user name no files. */
static const char *program_for(struct bytes core)
{
	struct cursor header = cursor_over(core, false);
	cursor_take(&header, offsetof(Elf64_Ehdr, e_machine));
	switch (cursor_u16(&header)) {
	case EM_AARCH64:
		return "debuginfo/aarch64";
	case EM_386:
		return "debuginfo/i386";
	default:
		return NULL;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes core = {data, size};
	ask_stacks(core, program_for(core));
	return 0;
}
