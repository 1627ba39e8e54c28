/* The answers of llvm-symbolizer, in the styles LLVM and GNU. */
#include "symbolizer.h"

#include <inttypes.h>

static void print_word(const char *word)
{
	print_string(STYLE_PLAIN, word ?: UNKNOWN_WORD);
}

static void end_part(const struct symbolizer_options *options, const char *pretty_ending)
{
	if (options->is_pretty)
		print_word(pretty_ending);
	else
		print_newline();
}

static void print_verbose_place(const struct symbolizer_options *options,
				const struct symbolizer_frame *frame)
{
	print_line("  Filename: %s", frame->file ?: UNKNOWN_WORD);
	if (frame->start_line) {
		print_line("  Function start filename: %s", frame->start_file ?: UNKNOWN_WORD);
		print_line("  Function start line: %u", frame->start_line);
	}
	if (frame->has_start && options->style == SYMBOLIZER_LLVM)
		print_line("  Function start address: 0x%" PRIx64, frame->start);
	print_line("  Line: %u", frame->line);
	print_line("  Column: %u", frame->column);
	if (frame->discriminator)
		print_line("  Discriminator: %u", frame->discriminator);
}

static void print_frame(void *data, const struct symbolizer_frame *frame, bool is_first)
{
	const struct symbolizer_options *options = data;
	if (options->names != NAMES_NONE) {
		if (options->is_pretty && !is_first)
			print_word(" (inlined by) ");
		print_word(frame->function);
		end_part(options, " at ");
	}
	if (options->is_verbose) {
		print_verbose_place(options, frame);
		return;
	}
	print_word(frame->file);
	print_decimal(':', frame->line);
	if (options->style == SYMBOLIZER_LLVM)
		print_decimal(':', frame->column);
	else if (frame->discriminator)
		print(" (discriminator %u)", frame->discriminator);
	print_newline();
}

static void print_global(const struct symbolizer_answer *answer)
{
	const struct dwfind_recorded_symbol *symbol = answer->symbol;
	const struct dwfind_recorded_variable *variable = answer->records->variables;
	AUTO_FREE char *name = symbolizer_name(answer->options, symbol ? symbol->name : NULL);
	AUTO_FREE char *file =
		variable ? symbolizer_path(variable->declaration, PATHS_ABSOLUTE) : NULL;
	print_line("%s", name ?: UNKNOWN_WORD);
	print_line("%" PRIu64 " %" PRIu64, symbol ? symbol->address : 0, symbol ? symbol->size : 0);
	if (file && variable->declaration->line)
		print_line("%s:%u", file, variable->declaration->line);
	else if (symbol && symbol->is_local && symbol->file && *symbol->file)
		print_line("%s:0", symbol->file);
	else
		print_line(UNKNOWN_WORD ":?");
}

static void print_number_if(bool is_known, int64_t number, const char *ending)
{
	if (is_known)
		print("%" PRId64 "%s", number, ending);
	else
		print(UNKNOWN_WORD "%s", ending);
}

static void print_locals(const struct dwfind_recorded_variable *local)
{
	if (!local)
		print_line(UNKNOWN_WORD);
	for (; local; local = local->next) {
		AUTO_FREE char *file = symbolizer_path(local->declaration, PATHS_ABSOLUTE);
		print_line("%s", local->function ?: UNKNOWN_WORD);
		print_line("%s", local->name ?: UNKNOWN_WORD);
		print_line("%s:%u", file ?: UNKNOWN_WORD, local->declaration->line);
		print_number_if(local->has_frame_offset, local->frame_offset, " ");
		print_number_if(local->size > 0, (int64_t)local->size, " ");
		print_number_if(local->has_tag_offset, (int64_t)local->tag_offset, "");
		print_newline();
	}
}

void symbolizer_print_text(const struct symbolizer_answer *answer)
{
	const struct symbolizer_options *options = answer->options;
	const struct symbolizer_request *request = answer->request;
	if (options->with_addresses && request->has_address) {
		print_hex(STYLE_PLAIN, 0, request->address);
		end_part(options, ": ");
	}
	if (request->kind == REQUEST_CODE)
		symbolizer_frames(answer, print_frame, (void *)options);
	else if (request->kind == REQUEST_DATA)
		print_global(answer);
	else
		print_locals(answer->records->variables);
	if (options->style == SYMBOLIZER_LLVM)
		print_newline();
}
