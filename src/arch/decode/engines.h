/* The libraries behind a decoder: Zydis for x86, and Capstone for the other machines. */
#ifndef ARCH_DECODE_ENGINES_H
#define ARCH_DECODE_ENGINES_H

#include "arch/instructions.h"
#include "base/text.h"

struct capstone;
struct cs_insn;

/* The readers fill in an instruction that has only its address. */

void x86_read(bool is_64_bit, struct bytes code, enum decoding depth,
	      struct instruction *instruction);
void x86_spell(bool is_64_bit, struct bytes code, struct text *text);

MUST_USE struct dwfind_error *capstone_open(const struct arch *arch, bool big_endian, bool is_thumb,
					    struct capstone **capstone);
void capstone_release(struct capstone **capstone);
void capstone_read(struct capstone *capstone, struct bytes code, enum decoding depth,
		   struct instruction *instruction);
void capstone_spell(const struct capstone *capstone, struct text *text);

/* `decoded` is NULL where Capstone does not know the word. */
void aarch64_describe(uint32_t word, const struct cs_insn *decoded, enum decoding depth,
		      struct instruction *instruction);

static inline void set_transfer(struct instruction *instruction, enum flow flow, uint64_t target)
{
	instruction->flow = flow == FLOW_JUMP && instruction->is_conditional ? FLOW_BRANCH : flow;
	instruction->target = target;
	instruction->has_target = true;
}

static inline void add_operand_effects(struct instruction *instruction,
				       const struct operand *operand)
{
	bool is_memory = operand->kind == OPERAND_MEMORY;
	if (is_memory || operand->is_read)
		instruction->registers_read |=
			register_bit(operand->base) | register_bit(operand->index);
	if (!is_memory && operand->is_written)
		instruction->registers_written |= register_bit(operand->base);
	instruction->loads |= is_memory && operand->is_read;
	instruction->stores |= is_memory && operand->is_written;
}

static inline bool is_one_of(const char *mnemonic, const char *const *names)
{
	while (*names && strcmp(mnemonic, *names) != 0)
		names++;
	return *names;
}

#define IS_ONE_OF(mnemonic, ...) is_one_of((mnemonic), (const char *const[]){__VA_ARGS__, NULL})

#endif
