/* What differs between machines. A descriptor is chosen by the file, never by the host. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include <stdbool.h>
#include <stdint.h>

struct arch {
	const char *name;
	uint16_t elf_machine;
	uint8_t address_size;
};

/* NULL for a machine that has no descriptor. */
const struct arch *arch_for_elf(uint16_t elf_machine, uint8_t address_size, bool big_endian);

#endif
