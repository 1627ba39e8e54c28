#include "address/logs/oops_code.h"

#include "address/boundary.h"
#include "address/logs/log_line.h"
#include "arch/instructions.h"
#include "target/addresses.h"

#include <inttypes.h>

enum {
	MAX_CODE_SIZE = 256,
	NO_MARK = MAX_CODE_SIZE,
};

struct dump {
	uint8_t bytes[MAX_CODE_SIZE];
	size_t size;
	size_t mark;
	size_t width; /* The line has bytes on x86, and words or halves of them elsewhere. */
	bool big_endian;

	const struct query_place *counter;
	struct decoder *decoder;
};

static size_t byte_of_word(const struct dump *dump, size_t significance)
{
	return dump->big_endian ? dump->width - 1 - significance : significance;
}

static bool parse_dump(const char *text, struct dump *dump)
{
	dump->mark = NO_MARK;
	while (*(text += strspn(text, " \t\r"))) {
		bool is_marked = *text == '<' || *text == '(';
		uint64_t word;
		const char *end = skip_hex(text + is_marked, "", &word);
		size_t digits = end ? (size_t)(end - text) - is_marked : 0;
		dump->width = dump->width ?: digits / 2;
		if (!end || digits != 2 * dump->width || dump->size + dump->width > MAX_CODE_SIZE ||
		    (is_marked && (dump->mark != NO_MARK || (*end != '>' && *end != ')'))))
			return false;
		if (is_marked)
			dump->mark = dump->size;
		for (size_t i = 0; i < dump->width; i++, word >>= 8)
			dump->bytes[dump->size + byte_of_word(dump, i)] = (uint8_t)word;
		dump->size += dump->width;
		text = end + is_marked;
	}
	return dump->mark != NO_MARK;
}

static uint64_t address_of(const struct dump *dump, size_t at)
{
	const struct query_place *counter = dump->counter;
	return (counter->image ? address_for_display(counter->image, counter->address) : 0) + at -
	       dump->mark;
}

static struct bytes code_between(const struct dump *dump, size_t at, size_t end)
{
	return (struct bytes){dump->bytes + at, end - at};
}

static bool leads_to_mark(const struct dump *dump, size_t at)
{
	for (struct instruction instruction; at < dump->mark; at += instruction.size) {
		decoder_read(dump->decoder, code_between(dump, at, dump->mark), 0, DECODE_FLOW,
			     &instruction);
		if (instruction.size == 0)
			return false;
	}
	return true;
}

/*
 * The dump may start inside an instruction, whose tail often decodes as others. So the file has the
 * say, though not on the bytes: the kernel patches its own code.
 */
static struct dwfind_error *find_first_instruction(const struct dump *dump, size_t *at)
{
	const struct query_place *counter = dump->counter;
	for (*at = 0; *at < dump->mark; *at += dump->width) {
		enum boundary boundary = BOUNDARY_UNKNOWN;
		if (counter->image)
			TRY(boundary_at(counter->image, counter->address + *at - dump->mark,
					&boundary));
		if (boundary != BOUNDARY_NONE && leads_to_mark(dump, *at))
			break;
	}
	return NULL;
}

/* Only within a section does a loaded module keep its distances. */
static struct dwfind_error *name_place(const struct query_place *counter, uint64_t distance,
				       struct arena *arena, const char **place)
{
	struct image *image = counter->image;
	uint64_t address = counter->address + distance;
	if (!image ||
	    (image_kind(image) == IMAGE_MODULE &&
	     image_section_at(image, address) != image_section_at(image, counter->address)))
		return NULL;
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	const struct symbol *symbol = symbol_holding(symbols, address);
	if (symbol && counter->symbol && symbol->address == counter->symbol->address)
		symbol = counter->symbol;
	if (symbol)
		TRY_ALLOC(*place = arena_printf(arena, "%s+0x%" PRIx64, symbol->name,
						address - symbol->address));
	return NULL;
}

static const char *spell_bytes(const struct dump *dump, size_t at, size_t end, struct arena *arena)
{
	AUTO_TEXT struct text text = {0};
	for (size_t word = at; word < end; word += dump->width) {
		text_append(&text, word > at ? " " : "");
		for (size_t i = dump->width; i > 0; i--)
			text_printf(&text, "%02x", dump->bytes[word + byte_of_word(dump, i - 1)]);
	}
	return text_finish(&text, arena);
}

/* Takes one instruction at `*at`, or with `is_cut`, all the bytes up to `end`. */
static struct dwfind_error *describe(const struct dump *dump, size_t *at, size_t end, bool is_cut,
				     struct arena *arena, struct dwfind_oops_instruction *shown)
{
	struct bytes code = code_between(dump, *at, end);
	struct instruction instruction = {0};
	AUTO_TEXT struct text text = {0};
	if (!is_cut)
		decoder_read(dump->decoder, code, address_of(dump, *at), DECODE_FLOW, &instruction);
	if (instruction.size > 0 && instruction.size % dump->width == 0) {
		end = *at + instruction.size;
		decoder_spell(dump->decoder, code, &text);
	}
	shown->distance = (int64_t)(*at - dump->mark);
	TRY_ALLOC(shown->bytes = spell_bytes(dump, *at, end, arena));
	if (text.bytes.count > 0)
		TRY_ALLOC(shown->text = text_finish(&text, arena));
	TRY(name_place(dump->counter, *at - dump->mark, arena, &shown->place));
	if (instruction.has_target)
		TRY(name_place(dump->counter, instruction.target - address_of(dump, dump->mark),
			       arena, &shown->target));
	*at = end;
	return NULL;
}

struct dwfind_error *oops_disassemble(const char *text, struct image *model,
				      const struct query_place *counter, struct arena *arena,
				      const struct dwfind_oops_instruction **instructions)
{
	const struct arch *arch = image_arch(model);
	*instructions = NULL;
	if (!arch)
		return NULL;
	bool is_arm = arch->elf_machine == EM_ARM || arch->elf_machine == EM_AARCH64;
	struct dump dump = {.big_endian = image_is_big_endian(model) && !is_arm,
			    .counter = counter};
	if (!parse_dump(text, &dump) || arch_is_x86(arch) != (dump.width == 1))
		return NULL;
	AUTO_DECODER struct decoder *decoder = NULL;
	TRY(context_tolerate(
		image_context(model),
		decoder_open(arch, dump.big_endian, dump.width == sizeof(uint16_t), &decoder)));
	if (!(dump.decoder = decoder))
		return NULL;
	size_t first;
	TRY(find_first_instruction(&dump, &first));
	for (size_t at = 0; at < dump.size;) {
		struct dwfind_oops_instruction *shown;
		TRY_ALLOC(*instructions = shown =
				  ARENA_NEW(arena, struct dwfind_oops_instruction, 1));
		instructions = &shown->next;
		size_t end = at < first ? first : at < dump.mark ? dump.mark : dump.size;
		TRY(describe(&dump, &at, end, at < first, arena, shown));
	}
	return NULL;
}
