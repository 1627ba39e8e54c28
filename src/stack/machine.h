/* The state of a stopped thread: the registers that matter to a walk, and its memory. */
#ifndef STACK_MACHINE_H
#define STACK_MACHINE_H

#include "arch/frames.h"

#include <dwfind/unwind.h>

enum {
	/* The general registers of every machine have DWARF numbers below this. */
	GENERAL_REGISTERS = 32,
	/* One more, for a link register that is not among them. */
	REGISTER_SLOTS = GENERAL_REGISTERS + 1,
};

struct registers {
	const struct arch *arch;
	uint64_t pc;
	bool has_pc;
	uint64_t thread_pointer; /* 0 where unknown. */
	uint64_t known;		 /* A bit for each slot. */
	uint64_t values[REGISTER_SLOTS];
};

struct memory {
	dwfind_memory_reader *read;
	void *data;
};

/* Arithmetic wraps around at the machine's word size. */
static inline uint64_t to_word(const struct arch *arch, uint64_t value)
{
	return arch->address_size == sizeof(uint32_t) ? (uint32_t)value : value;
}

/* The register's bit in `known`; 0 for one that no walk needs. */
uint64_t slot_bit(const struct arch *arch, uint64_t number);
bool registers_get(const struct registers *registers, uint64_t number, uint64_t *value);
/* Takes the entries of a layout too. */
void registers_set(struct registers *registers, uint64_t number, uint64_t value);
void registers_forget(struct registers *registers, uint64_t number);
/* Sets a register from each word that `words` has. */
void registers_load(struct registers *registers, struct register_list layout, struct bytes words);

/* A number of up to 8 bytes, in the machine's byte order. */
bool memory_read_uint(const struct memory *memory, const struct arch *arch, uint64_t address,
		      unsigned size, uint64_t *value);

static inline bool memory_read_word(const struct memory *memory, const struct arch *arch,
				    uint64_t address, uint64_t *value)
{
	return memory_read_uint(memory, arch, address, arch->address_size, value);
}

#endif
