#include "arch/decode/engines.h"

#include <elf.h>
#include <stdlib.h>

struct decoder {
	struct capstone *capstone; /* NULL for x86. */
	bool is_64_bit;
	struct decoder **spare;
};

struct dwfind_error *decoder_open(const struct arch *arch, bool big_endian, bool is_thumb,
				  struct decoder **decoder)
{
	if (!arch)
		return error_new(DWFIND_ERROR_REFUSED, "this machine's code cannot be decoded");
	AUTO_DECODER struct decoder *opened = calloc(1, sizeof(*opened));
	TRY_ALLOC(opened);
	opened->is_64_bit = arch->address_size == sizeof(uint64_t);
	if (!arch_is_x86(arch))
		TRY(capstone_open(arch, big_endian, is_thumb, &opened->capstone));
	*decoder = TAKE(opened);
	return NULL;
}

void decoder_keep_in(struct decoder *decoder, struct decoder **spare)
{
	decoder->spare = spare;
}

void decoder_release(struct decoder **decoder)
{
	if (!*decoder)
		return;
	struct decoder **spare = TAKE((*decoder)->spare);
	if (spare && !*spare) {
		*spare = TAKE(*decoder);
		return;
	}
	capstone_release(&(*decoder)->capstone);
	free(TAKE(*decoder));
}

void decoder_read(struct decoder *decoder, struct bytes code, uint64_t address, enum decoding depth,
		  struct instruction *instruction)
{
	*instruction = (struct instruction){.address = address, .mnemonic = ""};
	if (code.size > 0 && decoder->capstone)
		capstone_read(decoder->capstone, code, depth, instruction);
	else if (code.size > 0)
		x86_read(decoder->is_64_bit, code, depth, instruction);
	if (instruction->is_conditional && instruction->condition.code == CONDITION_NONE)
		instruction->condition.code = CONDITION_UNKNOWN;
	if (instruction->has_operands)
		return;
	instruction->registers_read = instruction->registers_written = UINT32_MAX;
	instruction->flags_read = instruction->flags_written = UINT32_MAX;
	instruction->loads = instruction->stores = true;
}

void decoder_spell(struct decoder *decoder, struct bytes code, struct text *text)
{
	if (decoder->capstone)
		capstone_spell(decoder->capstone, text);
	else
		x86_spell(decoder->is_64_bit, code, text);
}
