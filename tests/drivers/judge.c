/*
 * judge FILE
 * Reads lines of "p|r SECTION HEX_OFFSET" about a kernel or a module, and prints the verdict on
 * each: "place TEXT" or "refusal TEXT", then a tab and any warning.
 */
#include "kernel/kernel_rules.h"

#include <stdio.h>

static struct dwfind_error *judge_line(struct image *image, char *line)
{
	const char *kind = strsep(&line, " "), *name = strsep(&line, " ");
	const struct section *section = line ? image_section_named(image, name) : NULL;
	if (!section)
		return error_new(DWFIND_ERROR_USAGE, "no such section");

	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	uint64_t address = section->address + strtoull(line, NULL, 16);

	AUTO_ARENA struct arena arena = {0};
	struct kernel_verdict verdict;
	TRY(kernel_judge(image, address, symbol_holding(symbols, address), *kind == 'r', &arena,
			 &verdict));
	printf("%s %s\t%s\n", verdict.place ? "place" : "refusal",
	       verdict.place ? verdict.place : verdict.refusal,
	       verdict.warning ? verdict.warning : "");
	return NULL;
}

int main(int argc, char **argv)
{
	struct dwfind_context *context = NULL;
	struct image *image = NULL;
	if (argc != 2)
		return 2;
	AUTO_ERROR struct dwfind_error *error = dwfind_context_new(&context);
	if (!error)
		error = image_open(context, argv[1], &image);
	char line[256];
	while (!error && fgets(line, sizeof(line), stdin))
		error = judge_line(image, line);
	if (error)
		puts(dwfind_error_message(error));
	image_close(image);
	dwfind_context_free(context);
	return error != NULL;
}
