#include "points/ifunc.h"

#include "code/reader.h"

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

/* On aarch64, an address is made by adding to a page that a register holds. */
static struct dwfind_error *add_taken_addresses(struct image *image, const struct symbols *symbols,
						struct range code, symbol_list *found)
{
	AUTO_CODE_READER struct code_reader reader = {0};
	AUTO_ERROR struct dwfind_error *error =
		code_reader_open(&reader, image, code, DECODE_OPERANDS);
	uint64_t pages[32] = {0};
	while (!error && code_reader_next(&reader)) {
		const struct instruction *instruction = &reader.instruction;
		const struct operand *operands = instruction->operands;
		if (instruction->operand_count < 2 || operands[0].kind != OPERAND_REGISTER)
			continue;
		const struct operand *last = &operands[instruction->operand_count - 1];
		uint64_t value = (uint64_t)last->value;
		if (last->base != NO_REGISTER)
			continue;
		if (strcmp(instruction->mnemonic, "adrp") == 0)
			pages[operands[0].base] = value;
		else if (instruction->operation == OPERATION_ADD && operands[1].base != NO_REGISTER)
			TRY(add_function_at(symbols, pages[operands[1].base] + value, found));
		else
			TRY(add_function_at(symbols, value, found));
	}
	return take_if_fatal(&error);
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
