/*
 * Prints what src/target/ knows of a file.
 *
 *   image_facts FILE symbols | named NAME... | holding ADDRESS... | section NAME
 */
#include "target/addresses.h"
#include "target/debug_file.h"
#include "target/symbols.h"

#include <inttypes.h>
#include <stdio.h>

static void print_symbol(const struct image *image, const struct symbols *symbols,
			 const struct symbol *symbol)
{
	if (!symbol) {
		puts("none");
		return;
	}
	printf("%" PRIx64 " %" PRIu64 " %s", address_for_display(image, symbol->address),
	       symbol->size, symbol->name);
	if (symbol->version)
		printf("%s%s", symbol->is_default_version ? "@@" : "@", symbol->version);
	puts(symbols_is_thumb(symbols, symbol->address) ? " thumb" : "");
}

static struct dwfind_error *print_section(struct image *image, const char *name)
{
	const struct debug_file *file;
	TRY(image_debug_file(image, DEBUG_FUNCTIONS, &file));
	struct bytes bytes = debug_section(file->elf, name);
	TRY(image_debug_file(image, DEBUG_LOCATIONS | DEBUG_FRAMES | DEBUG_ARANGES, &file));
	for (size_t i = 0; i < bytes.size; i++)
		printf("%02x", bytes.data[i]);
	return NULL;
}

static struct dwfind_error *answer(struct image *image, const char *question, char **words)
{
	if (strcmp(question, "section") == 0)
		return print_section(image, words[0]);
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	AUTO_VECTOR symbol_list found = {0};
	if (strcmp(question, "symbols") == 0) {
		struct symbol_span code = symbols_in_code(symbols);
		VECTOR_FOREACH(symbol, &code)
			TRY(VECTOR_PUSH(&found, symbol));
	}
	for (; *words; words++) {
		if (strcmp(question, "named") == 0)
			TRY(symbols_named(symbols, *words, &found));
		else
			TRY(VECTOR_PUSH(&found,
					symbol_holding(symbols, strtoull(*words, NULL, 0))));
	}
	VECTOR_FOREACH(symbol, &found)
		print_symbol(image, symbols, *symbol);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	struct dwfind_context *context = NULL;
	struct dwfind_target *target = NULL;
	AUTO_ERROR struct dwfind_error *error = dwfind_context_new(&context) ?: dwfind_target_open(context, argv[1], &target) ?: answer(target_image(target, 0), argv[2], argv + 3);
	if (error)
		fprintf(stderr, "%s\n", dwfind_error_message(error));
	dwfind_target_close(target);
	dwfind_context_free(context);
	return error != NULL;
}
