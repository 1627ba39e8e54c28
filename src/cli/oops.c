/* --oops: a kernel's log, written back with source lines. */
#include "address.h"
#include "line_reader.h"

#include <string.h>

struct filter {
	const struct command *command;
	struct dwfind_oops *oops;
	enum exit_status status;
	size_t seen;
	size_t decoded;
};

static const struct dwfind_source_frame *outermost(const struct dwfind_address *address)
{
	const struct dwfind_source_frame *frame = address->frames;
	while (frame && frame->next)
		frame = frame->next;
	return frame;
}

static void print_place(const struct dwfind_source_frame *frame)
{
	if (frame && frame->file) {
		print(" ");
		print_frame_source(frame, false);
	}
}

/* Each inlined frame gets a line of its own, which starts as the log's line does. */
static void print_inlined(const char *line, size_t lead, const struct dwfind_address *address,
			  const char *ending)
{
	for (const struct dwfind_source_frame *frame = address->frames; frame && frame->next;
	     frame = frame->next) {
		print("%.*s", (int)lead, line);
		print_styled(STYLE_NAME, "%s", frame->function ? frame->function : "??");
		print_place(frame);
		print_styled(STYLE_FAINT, " [inline]");
		print_source(STYLE_PLAIN, ending, strlen(ending));
		print_newline();
	}
}

static void print_decoded(const char *line, const struct dwfind_addresses *addresses,
			  bool no_inlines)
{
	size_t length = strlen(line);
	const char *ending = length > 0 && line[length - 1] == '\r' ? "\r" : "";
	for (size_t i = 0; i < addresses->count && !no_inlines; i++)
		print_inlined(line, addresses->items[0]->query_start, addresses->items[i], ending);

	size_t done = 0;
	for (size_t i = 0; i < addresses->count; i++) {
		const struct dwfind_address *address = addresses->items[i];
		size_t end = address->query_start + strlen(address->query);
		print("%.*s", (int)(end - done), line + done);
		print_place(outermost(address));
		for (const struct dwfind_note *note = address->notes; note; note = note->next)
			if (strcmp(note->code, "folded") == 0 ||
			    strcmp(note->code, "last-call") == 0)
				print_styled(STYLE_NOTE, " [%s]", note->message);
		done = end;
	}
	print_source(STYLE_PLAIN, line + done, length - done);
	print_newline();
}

static void record_decoded(const char *line, const struct dwfind_addresses *addresses)
{
	json_object *record = record_new();
	record_string(record, "text", line);
	json_object *items = record_array(record, "addresses");
	for (size_t i = 0; i < addresses->count; i++)
		record_address(array_add_record(items), addresses->items[i]);
	record_print(record);
}

static void tally(struct filter *filter, const struct dwfind_addresses *addresses)
{
	for (size_t i = 0; i < addresses->count; i++) {
		const struct dwfind_address *address = addresses->items[i];
		filter->seen++;
		filter->decoded += !address->error;
		AUTO_FREE char *failure = address->error ? describe_error(address->error) : NULL;
		if (failure)
			report(DWFIND_MESSAGE_WARNING, "%s: %s", address->query, failure);
	}
}

static bool filter_lines(void *data, char **lines, size_t count)
{
	struct filter *filter = data;
	const struct command *command = filter->command;
	for (size_t i = 0; i < count; i++) {
		struct dwfind_addresses *addresses;
		filter->status = report_error(dwfind_oops_read(filter->oops, lines[i], &addresses));
		if (filter->status != EXIT_ANSWERED)
			return false;
		if (command->json)
			record_decoded(lines[i], addresses);
		else
			print_decoded(lines[i], addresses, command->site_options.no_inlines);
		tally(filter, addresses);
		dwfind_addresses_free(addresses);
	}
	return true;
}

static enum exit_status filter_files(struct filter *filter)
{
	const struct words *files = &filter->command->queries;
	for (size_t i = 0; i < files->count && filter->status == EXIT_ANSWERED; i++) {
		enum exit_status status = read_lines(files->items[i], filter_lines, filter);
		filter->status = worse_status(filter->status, status);
	}
	if (filter->status != EXIT_ANSWERED || filter->decoded > 0)
		return filter->status;
	if (filter->seen > 0)
		return report_failure(EXIT_NO_ANSWER, "no address could be decoded; name the "
						      "vmlinux of the kernel that crashed with -k");
	return report_failure(EXIT_NO_ANSWER,
			      "the input has no address of the form SYMBOL+0xOFFSET/0xSIZE; "
			      "for bare addresses, use -A");
}

enum exit_status run_oops(struct command *command)
{
	struct dwfind_target *target;
	struct dwfind_error *error = command_open_target(command, &target);
	if (error)
		return report_error(error);
	struct filter filter = {.command = command};
	error = dwfind_oops_new(target, &filter.oops);
	enum exit_status status = error ? report_error(error) : filter_files(&filter);
	dwfind_oops_free(filter.oops);
	dwfind_target_close(target);
	return status;
}
