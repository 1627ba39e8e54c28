/* --markers */
#include "command.h"
#include "record.h"

#include <dwfind/markers.h>
#include <inttypes.h>

static void print_marker_record(const struct dwfind_marker *marker)
{
	json_object *record = record_new();
	record_string(record, "point", marker->point);
	record_string(record, "provider", marker->provider);
	record_string(record, "name", marker->name);
	record_string(record, "target", marker->target);
	record_hex(record, "address", marker->address);
	record_hex_if(record, "file_offset", marker->has_file_offset, marker->file_offset);
	record_hex_if(record, "semaphore_offset", marker->semaphore_offset != 0,
		      marker->semaphore_offset);
	record_string(record, "operands", marker->arguments);
	record_print(record);
}

static void print_marker(const struct dwfind_marker *marker, bool with_file)
{
	print_styled(STYLE_NAME, "%-40s", marker->point);
	print_styled(STYLE_NUMBER, " 0x%" PRIx64, marker->address);
	if (*marker->arguments)
		print("  %s", marker->arguments);
	if (marker->semaphore_offset)
		print_styled(STYLE_FAINT, "  (semaphore)");
	if (with_file)
		print_styled(STYLE_PATH, "  %s", marker->target);
	print_newline();
}

static struct dwfind_error *list_markers(const struct command *command,
					 struct dwfind_target *target, const char *filter)
{
	struct dwfind_markers *markers;
	struct dwfind_error *error = dwfind_list_markers(target, filter, &markers);
	if (error)
		return error;
	for (size_t i = 0; i < markers->count; i++) {
		if (command->json)
			print_marker_record(markers->items[i]);
		else
			print_marker(markers->items[i], command->pid != 0);
	}
	dwfind_markers_free(markers);
	return NULL;
}

static enum exit_status run_markers(struct command *command)
{
	/* A kernel has no markers, so with no other target the word is the file. */
	if (!command_has_target_option(command) && command->operands.count == 0) {
		if (command->queries.count == 0)
			usage_error("--markers needs a program, a library or -p PID");
		command->exec = command->queries.items[--command->queries.count];
	}
	if (command->queries.count == 0)
		words_add(&command->queries, "*");
	return command_answer_each(command, list_markers);
}

enum {
	KEY_MARKERS = FIRST_LONG_KEY,
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	if (key != KEY_MARKERS)
		return ARGP_ERR_UNKNOWN;
	command_choose(state, "--markers", run_markers, argument ? argument : optional_word(state));
	return 0;
}

static const struct argp_option options[] = {
	{"markers", KEY_MARKERS, "FILTER", OPTION_ARG_OPTIONAL,
	 "List the SDT markers of a program or a library", HELP_FIND},
	{0},
};

const struct argp markers_argp = {.options = options, .parser = parse_option};
