#include "points/ifunc.h"

#include "target/code.h"

#include <elf.h>

static struct dwfind_error *add_function_at(const struct symbols *symbols, uint64_t address,
					    symbol_list *found)
{
	struct symbol_span here = symbols_starting_at(symbols, address);
	/* An old version of the IFUNC's own name may be an alias of a candidate. */
	VECTOR_FOREACH(symbol, &here)
		if (symbol->kind == SYMBOL_FUNCTION && symbol->is_default_version)
			return VECTOR_PUSH(found, symbol);
	return NULL;
}

/* On x86-64, an instruction that takes a function's address ends with it, or with its distance. */
static struct dwfind_error *add_taken_addresses(struct image *image, const struct symbols *symbols,
						struct range code, symbol_list *found)
{
	AUTO_DECODER struct decoder *decoder = NULL;
	TRY(image_open_decoder(image, code.low, &decoder));
	for (uint64_t at = code.low; at < code.high;) {
		struct instruction instruction = image_instruction_at(image, decoder, at);
		if (instruction.size == 0)
			break;
		at += instruction.size;
		if (instruction.flow != FLOW_PLAIN || instruction.size <= sizeof(uint32_t))
			continue;
		struct cursor tail =
			cursor_over(image_bytes_at(image, at - sizeof(uint32_t)), false);
		uint32_t operand = cursor_u32(&tail);
		TRY(add_function_at(symbols, at + (uint64_t)(int32_t)operand, found));
		TRY(add_function_at(symbols, operand, found));
	}
	return NULL;
}

/* Such as __memcpy_generic for memcpy. */
static struct dwfind_error *add_namesakes(const struct symbols *symbols, const struct symbol *ifunc,
					  symbol_list *found)
{
	const char *stem = ifunc->name + strspn(ifunc->name, "_");
	struct symbol_span all = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &all) {
		const char *name = symbol->name + strspn(symbol->name, "_");
		if (symbol->kind == SYMBOL_FUNCTION && symbol->address != ifunc->address &&
		    starts_with(name, stem) && name[strlen(stem)] == '_')
			TRY(VECTOR_PUSH(found, symbol));
	}
	return NULL;
}

static int by_name(const void *left, const void *right)
{
	return strcmp((*(const struct symbol *const *)left)->name,
		      (*(const struct symbol *const *)right)->name);
}

struct dwfind_error *ifunc_describe_candidates(struct image *image, const struct instance *resolver,
					       struct text *sentence)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	AUTO_VECTOR symbol_list found = {0};
	if (image_arch(image) && image_arch(image)->elf_machine == EM_X86_64)
		VECTOR_FOREACH(range, &resolver->ranges)
			TRY(add_taken_addresses(image, symbols, *range, &found));
	bool is_from_code = found.count > 0;
	if (!is_from_code)
		TRY(add_namesakes(symbols, resolver->symbol, &found));
	if (found.count == 0) {
		text_append(sentence, "No symbol names the functions that it chooses among.");
		return NULL;
	}
	VECTOR_SORT(&found, by_name);
	VECTOR_UNIQUE(&found, by_name);
	text_append(sentence, is_from_code ? "Probe the functions that it chooses among"
					   : "Going by their names, it chooses among");
	VECTOR_FOREACH(symbol, &found)
		text_printf(sentence, "%s %s", symbol == found.items ? ":" : ",", (*symbol)->name);
	return NULL;
}
