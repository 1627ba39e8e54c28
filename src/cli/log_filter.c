#include "log_filter.h"

#include "line_reader.h"

#include <search.h>

struct session {
	const struct command *command;
	const struct log_filter *filter;
	enum exit_status status;
	size_t seen;
	size_t decoded;
	void *failures; /* A tree of those that were reported. */
};

/* The notes that change what a frame means. */
static const char *const shown_notes[] = {"folded", "last-call", "no-call-before", "other-build"};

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

static void print_caveats(const struct dwfind_note *note)
{
	for (; note; note = note->next)
		for (size_t i = 0; i < sizeof(shown_notes) / sizeof(*shown_notes); i++)
			if (strcmp(note->code, shown_notes[i]) == 0)
				print_styled(STYLE_NOTE, " [%s]", note->message);
}

static void print_decoded(const struct session *session, const char *line,
			  const struct dwfind_addresses *addresses)
{
	size_t length = strlen(line);
	const char *ending = length > 0 && line[length - 1] == '\r' ? "\r" : "";
	for (size_t i = 0; i < addresses->count && !session->command->site_options.no_inlines; i++)
		print_inlined(line, addresses->items[0]->query_start, addresses->items[i], ending);

	size_t done = 0;
	for (size_t i = 0; i < addresses->count; i++) {
		const struct dwfind_address *address = addresses->items[i];
		const struct dwfind_source_frame *frame = outermost(address);
		print("%.*s", (int)(address->query_end - done), line + done);
		if (session->filter->names_functions && frame && frame->function) {
			print(" ");
			print_string(STYLE_NAME, frame->function);
		}
		print_place(frame);
		print_caveats(address->notes);
		done = address->query_end;
	}
	print_source(STYLE_PLAIN, line + done, length - done);
	print_newline();
}

static void record_decoded(const char *line, const struct dwfind_addresses *addresses,
			   const struct dwfind_oops_detail *details)
{
	json_object *record = record_new();
	record_string(record, "text", line);
	json_object *items = record_array(record, "addresses");
	for (size_t i = 0; i < addresses->count; i++)
		record_address(array_add_record(items), addresses->items[i]);
	record_oops_details(record, details);
	record_print(record);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* One missing file fails all of its frames alike. */
static void warn_once(struct session *session, const struct dwfind_address *address)
{
	char *failure = describe_error(address->error);
	char **known = allocated(tsearch(failure, &session->failures, compare_texts));
	if (*known == failure)
		report(DWFIND_MESSAGE_WARNING, "%s: %s", address->query, failure);
	else
		free(failure);
}

static void tally(struct session *session, const struct dwfind_addresses *addresses)
{
	for (size_t i = 0; i < addresses->count; i++) {
		session->seen++;
		if (addresses->items[i]->error)
			warn_once(session, addresses->items[i]);
		else
			session->decoded++;
	}
}

static bool filter_lines(void *data, char **lines, size_t count)
{
	struct session *session = data;
	const struct log_filter *filter = session->filter;
	for (size_t i = 0; i < count; i++) {
		struct dwfind_addresses *addresses;
		const struct dwfind_oops_detail *details = NULL;
		session->status =
			report_error(filter->read(filter->reader, lines[i], &addresses, &details));
		if (session->status != EXIT_ANSWERED)
			return false;
		if (session->command->json) {
			record_decoded(lines[i], addresses, details);
		} else {
			print_decoded(session, lines[i], addresses);
			print_oops_details(lines[i], details);
		}
		tally(session, addresses);
		dwfind_addresses_free(addresses);
	}
	return true;
}

enum exit_status filter_logs(const struct command *command, const struct log_filter *filter)
{
	struct session session = {.command = command, .filter = filter};
	const struct words *files = &command->queries;
	for (size_t i = 0; i < files->count && session.status == EXIT_ANSWERED; i++) {
		enum exit_status status = read_lines(files->items[i], filter_lines, &session);
		session.status = worse_status(session.status, status);
	}
	tdestroy(session.failures, free);
	if (session.status != EXIT_ANSWERED || session.decoded > 0)
		return session.status;
	return report_failure(EXIT_NO_ANSWER, "%s",
			      session.seen > 0 ? filter->if_none_decoded : filter->if_none_seen);
}
