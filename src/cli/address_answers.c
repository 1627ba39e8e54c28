/* The answers of -A. */
#include "address.h"

#include <string.h>

void record_address(json_object *record, const struct dwfind_address *address)
{
	record_string(record, "query", address->query);
	record_hex_if(record, "address", address->target, address->address);
	record_symbol(record, address->symbol, address->offset);
	json_object *frames = record_array(record, "frames");
	for (const struct dwfind_source_frame *frame = address->frames; frame;
	     frame = frame->next) {
		json_object *item = array_add_record(frames);
		record_string(item, "function", frame->function);
		record_string(item, "file", frame->file);
		record_line(item, "line", frame->line);
		record_line(item, "column", frame->column);
	}
	record_string(record, "target", address->target);
	record_string(record, "section", address->section);
	record_notes(record, address->notes);
	AUTO_FREE char *failure = address->error ? describe_error(address->error) : NULL;
	record_string(record, "error", failure);
}

void print_frame_source(const struct dwfind_source_frame *frame, bool with_column)
{
	print_string(STYLE_PATH, frame->file);
	if (frame->line)
		print_decimal(':', frame->line);
	if (frame->line && frame->column && with_column)
		print_decimal(':', frame->column);
}

static void print_address(const struct command *command, const struct dwfind_address *address)
{
	print_hex(STYLE_NUMBER, 0, address->address);
	if (address->symbol) {
		print_string(STYLE_PLAIN, " ");
		print_string(STYLE_PLAIN, address->symbol);
		print_hex(STYLE_PLAIN, '+', address->offset);
	}
	/* A module's sections all start at 0, and so do a process's libraries. */
	if (address->section && strcmp(address->section, ".text") != 0)
		print(" in %s", address->section);
	if (command->pid)
		print(" of %s", address->target);
	print_newline();
	for (const struct dwfind_source_frame *frame = address->frames; frame;
	     frame = frame->next) {
		print_string(STYLE_PLAIN, "    ");
		if (frame != address->frames)
			print_string(STYLE_PLAIN, "inlined into ");
		print_string(STYLE_NAME, frame->function ? frame->function : "??");
		if (frame->file) {
			print_string(STYLE_PLAIN, " at ");
			print_frame_source(frame, true);
		}
		print_newline();
	}
	print_notes(address->notes);
}

/* In text, each answer to a line ends with an empty one, which a coprocess can wait for. */
static void print_answer(const struct command *command, const struct dwfind_address *address,
			 bool is_from_input)
{
	if (command->json) {
		json_object *record = record_new();
		record_address(record, address);
		record_print(record);
		return;
	}
	if (!address->error) {
		print_address(command, address);
	} else if (is_from_input) {
		print_line("%s", address->query);
		print_styled(STYLE_ERROR, "    error:");
		AUTO_FREE char *failure = describe_error(address->error);
		print_paragraph(1, failure);
	}
	if (is_from_input)
		print_newline();
}

/* Input goes on after a bad line, so that is only one more without an answer. */
static enum exit_status report_unanswered(const struct dwfind_address *address, bool is_from_input)
{
	if (!address->error)
		return EXIT_ANSWERED;
	if (is_from_input)
		return EXIT_NO_ANSWER;
	enum dwfind_error_code code = dwfind_error_code(address->error);
	bool is_bad = code == DWFIND_ERROR_USAGE || code == DWFIND_ERROR_UNREADABLE;
	AUTO_FREE char *failure = describe_error(address->error);
	return report_failure(is_bad ? EXIT_BAD_INPUT : EXIT_NO_ANSWER, "%s: %s", address->query,
			      failure);
}

/* Answers were made unit by unit, so in the order given they lie all over memory. */
static void prefetch_ahead(const struct dwfind_addresses *addresses, size_t next)
{
	const size_t distance = 8;
	if (next + 2 * distance >= addresses->count)
		return;
	const struct dwfind_address *far = addresses->items[next + 2 * distance];
	__builtin_prefetch(far->frames);
	__builtin_prefetch(far->symbol);
	for (const struct dwfind_source_frame *frame = addresses->items[next + distance]->frames;
	     frame; frame = frame->next) {
		__builtin_prefetch(frame->function);
		__builtin_prefetch(frame->file);
	}
}

enum exit_status answer_addresses(const struct command *command, struct dwfind_target *target,
				  const struct dwfind_address_options *options,
				  struct words queries, bool are_from_input)
{
	struct dwfind_addresses *addresses;
	struct dwfind_error *error =
		dwfind_resolve_queries(target, queries.items, queries.count, options, &addresses);
	if (error)
		return report_error(error);
	enum exit_status status = EXIT_ANSWERED;
	for (size_t i = 0; i < addresses->count; i++) {
		prefetch_ahead(addresses, i);
		print_answer(command, addresses->items[i], are_from_input);
		status = worse_status(status,
				      report_unanswered(addresses->items[i], are_from_input));
	}
	dwfind_addresses_free(addresses);
	return status;
}
