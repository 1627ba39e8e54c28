/* What differs between machines. A descriptor is chosen by the file, never by the host. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Registers go by their DWARF numbers throughout. */
enum {
	NO_REGISTER = -1,
};

struct arch_register {
	const char *name;    /* As the ABI has it: "rdi". */
	const char *tracefs; /* "%di". NULL where a probe cannot fetch it. */
	bool is_vector;	     /* Or floating-point. */
};

struct register_list {
	const uint16_t *items;
	size_t count;
};

struct arch {
	const char *name;
	uint16_t elf_machine;
	uint8_t address_size;
	bool big_endian;
	uint8_t instruction_alignment;

	/* Has gaps; see arch_register(). */
	const struct arch_register *registers;
	size_t register_count;

	int stack_pointer;
	int frame_pointer;
	int program_counter; /* NO_REGISTER where DWARF has no number for it. */
	int link_register;   /* NO_REGISTER where a call pushes the return address. */
	int return_address_column;
	int return_value;
	/* For integers and pointers, in order. Empty where all go on the stack. */
	struct register_list arguments;
	/* General registers only, and not the stack pointer. */
	struct register_list callee_saved;
	/* At a function's first instruction, the CFA is the stack pointer plus this. */
	int entry_cfa_offset;

	const struct arch_frames *frames;
};

/* NULL for a machine that has no descriptor. */
const struct arch *arch_for_elf(uint16_t elf_machine, uint8_t address_size, bool big_endian);

/* NULL for a number that names no register. */
const struct arch_register *arch_register(const struct arch *arch, uint64_t number);
bool arch_is_x86(const struct arch *arch);

#endif
