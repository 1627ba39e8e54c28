#include "arch/machines.h"

#include <fnmatch.h>

static const struct arch *const machines[] = {
	&arch_x86_64,  &arch_i386,  &arch_aarch64, &arch_arm,
	&arch_ppc64le, &arch_s390x, &arch_riscv64,
};

const struct arch *arch_for_elf(uint16_t elf_machine, uint8_t address_size, bool big_endian)
{
	for (size_t i = 0; i < COUNT_OF(machines); i++) {
		const struct arch *arch = machines[i];
		if (arch->elf_machine == elf_machine && arch->address_size == address_size &&
		    arch->big_endian == big_endian)
			return arch;
	}
	return NULL;
}

const struct arch *arch_for_kernel(const char *machine, uint8_t address_size)
{
	static const struct {
		const char *pattern;
		const struct arch *arch;
	} runs[] = {
		{"x86_64", &arch_x86_64},   {"x86_64", &arch_i386}, {"i?86", &arch_i386},
		{"aarch64", &arch_aarch64}, {"aarch64", &arch_arm}, {"arm*l", &arch_arm},
		{"ppc64le", &arch_ppc64le}, {"s390x", &arch_s390x}, {"riscv64", &arch_riscv64},
	};
	for (size_t i = 0; i < COUNT_OF(runs); i++)
		if (runs[i].arch->address_size == address_size &&
		    fnmatch(runs[i].pattern, machine, 0) == 0)
			return runs[i].arch;
	return NULL;
}

const struct arch_register *arch_register(const struct arch *arch, uint64_t number)
{
	if (number >= arch->register_count || !arch->registers[number].name)
		return NULL;
	return &arch->registers[number];
}

bool arch_is_x86(const struct arch *arch)
{
	return arch->elf_machine == EM_X86_64 || arch->elf_machine == EM_386;
}
