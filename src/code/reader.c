#include "code/reader.h"

#include "base/parallel.h"
#include "base/text.h"

#include <elf.h>

/* Capstone builds tables for each decoder, which costs more than decoding a small function. */
struct spare_decoders {
	struct decoder *by_worker[MAX_WORKERS];
};

static struct dwfind_error *create_spares(struct image *image, void **value)
{
	(void)image;
	TRY_ALLOC(*value = calloc(1, sizeof(struct spare_decoders)));
	return NULL;
}

static void destroy_spares(void *value)
{
	struct spare_decoders *spares = value;
	for (size_t i = 0; i < MAX_WORKERS; i++)
		decoder_release(&spares->by_worker[i]);
	free(spares);
}

static struct dwfind_error *open_decoder(struct image *image, bool is_thumb,
					 struct decoder **decoder)
{
	/* A Thumb decoder remembers an open IT block, so it cannot serve again. */
	if (is_thumb)
		return decoder_open(image_arch(image), image_is_big_endian(image), true, decoder);

	static const struct image_extra kind = {create_spares, destroy_spares};
	void *value;
	TRY(image_extra(image, &kind, &value));
	struct decoder **spare = &((struct spare_decoders *)value)->by_worker[parallel_worker()];
	*decoder = TAKE(*spare);
	if (!*decoder)
		TRY(decoder_open(image_arch(image), image_is_big_endian(image), false, decoder));
	decoder_keep_in(*decoder, spare);
	return NULL;
}

struct dwfind_error *code_reader_open(struct code_reader *reader, struct image *image,
				      struct range range, enum decoding depth)
{
	code_reader_release(reader);
	*reader = (struct code_reader){.at = range.low,
				       .range = range,
				       .code = image_bytes_at(image, range.low),
				       .depth = depth,
				       .image = image};
	TRY(image_symbols(image, &reader->symbols));
	TRY(image_code_links(image, &reader->links));
	return open_decoder(image, symbols_is_thumb(reader->symbols, range.low), &reader->decoder);
}

void code_reader_release(struct code_reader *reader)
{
	decoder_release(&reader->decoder);
}

/* The register in a name such as __x86_indirect_thunk_rax, or NO_REGISTER. */
static int retpoline_register(const struct arch *arch, const char *name)
{
	if (!starts_with(name, "__x86_indirect_") && !starts_with(name, "__llvm_retpoline_"))
		return NO_REGISTER;
	const char *wanted = strrchr(name, '_') + 1;
	for (int number = 0; number < arch->program_counter; number++)
		if (strcmp(arch->registers[number].name, wanted) == 0)
			return number;
	return NO_REGISTER;
}

static void see_through_thunk(const struct arch *arch, const char *name,
			      struct instruction *instruction)
{
	if (name[0] != '_' || !arch_is_x86(arch))
		return;
	int through = retpoline_register(arch, name);
	bool returns = instruction->flow != FLOW_CALL && strcmp(name, "__x86_return_thunk") == 0;
	if (!returns && through == NO_REGISTER)
		return;
	if (instruction->flow != FLOW_CALL)
		instruction->flow = returns ? FLOW_RETURN : FLOW_INDIRECT_JUMP;
	instruction->is_via_thunk = true;
	instruction->has_target = false;
	instruction->callee = NULL;
	instruction->operand_count = instruction->has_operands && !returns;
	instruction->operands[0] = (struct operand){.kind = OPERAND_REGISTER,
						    .base = (int16_t)through,
						    .index = NO_REGISTER,
						    .size = arch->address_size,
						    .is_read = true};
	instruction->registers_read |= register_bit(through);
}

static void name_callee(const struct code_reader *reader, struct instruction *instruction)
{
	const struct arch *arch = image_arch(reader->image);
	if (instruction->callee) {
		see_through_thunk(arch, instruction->callee, instruction);
		return;
	}
	struct symbol_span names = symbols_starting_at(reader->symbols, instruction->target);
	instruction->callee = names.count > 0 ? names.items[0].name : NULL;
	VECTOR_FOREACH(symbol, &names)
		see_through_thunk(arch, symbol->name, instruction);
}

bool code_reader_next(struct code_reader *reader)
{
	if (reader->at >= reader->range.high)
		return false;
	struct instruction *instruction = &reader->instruction;
	decoder_read(reader->decoder, reader->code, reader->at, reader->depth, instruction);
	if (instruction->size == 0)
		return false;
	reader->at += instruction->size;
	reader->code = bytes_from(reader->code, instruction->size);
	code_links_apply(reader->links, instruction);
	if (instruction->callee ||
	    (instruction->has_target &&
	     (instruction->flow == FLOW_CALL || !range_holds(reader->range, instruction->target))))
		name_callee(reader, instruction);
	return true;
}

struct dwfind_error *code_read_at(struct image *image, uint64_t address,
				  struct instruction *instruction)
{
	AUTO_CODE_READER struct code_reader reader = {0};
	AUTO_ERROR struct dwfind_error *error = code_reader_open(
		&reader, image, (struct range){address, address + 1}, DECODE_OPERANDS);
	if (!error)
		code_reader_next(&reader);
	*instruction = reader.instruction;
	instruction->mnemonic = "";
	return take_if_fatal(&error);
}
