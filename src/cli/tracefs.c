/* -a, -d and -l */
#include "events.h"
#include "site.h"

#include <string.h>

enum {
	NAME_COLUMN_WIDTH = 20,
};

static struct dwfind_tracefs_options tracefs_options = DWFIND_TRACEFS_OPTIONS;

static const char *const kind_names[] = {
	[DWFIND_EVENT_KPROBE] = "kprobe",
	[DWFIND_EVENT_UPROBE] = "uprobe",
	[DWFIND_EVENT_FPROBE] = "fprobe",
	[DWFIND_EVENT_TRACEPOINT_PROBE] = "tprobe",
};

static void print_event_record(const struct dwfind_event *event, const char *action,
			       bool is_dry_run)
{
	json_object *record = record_new();
	record_string(record, "action", action);
	record_bool(record, "dry_run", is_dry_run);
	record_string(record, "group", event->group);
	record_string(record, "event", event->name);
	record_string(record, "probe", kind_names[event->kind]);
	record_bool(record, "return", event->is_return);
	record_string(record, "place", event->place);
	record_string(record, "argument_text", event->arguments);
	record_string(record, "definition", event->line);
	record_string(record, "file", event->source_file);
	record_line(record, "line", event->source_line);
	record_print(record);
}

static void print_event(const struct dwfind_event *event)
{
	int padding = NAME_COLUMN_WIDTH - (int)(strlen(event->group) + strlen(event->name) + 1);
	print_styled(STYLE_NAME, "  %s:%s", event->group, event->name);
	print("%*s (on %s%s%s%s%s)", padding > 0 ? padding : 0, "",
	      event->kind == DWFIND_EVENT_TRACEPOINT_PROBE ? "the tracepoint " : "", event->place,
	      event->is_return ? "%return" : "", *event->arguments ? " with " : "",
	      event->arguments);
	print_source_place(event->source_file, event->source_line);
	print_newline();
}

enum exit_status print_events(const struct command *command, const char *action,
			      const char *heading, struct dwfind_events *events)
{
	if (heading && !command->json)
		print_line("%s", heading);
	for (size_t i = 0; i < events->count; i++) {
		if (command->json)
			print_event_record(events->items[i], action, command->dry_run);
		else
			print_event(events->items[i]);
	}
	dwfind_events_free(events);
	return EXIT_ANSWERED;
}

static enum exit_status run_add(struct command *command)
{
	struct dwfind_target *target;
	struct dwfind_error *error = command_open_target(command, &target);
	if (error)
		return report_error(error);
	struct dwfind_events *added;
	error = dwfind_add_events(target, command->queries.items, command->queries.count,
				  &command->site_options, &tracefs_options, &added);
	dwfind_target_close(target);
	if (error)
		return report_error(error);
	return print_events(command, "add",
			    tracefs_options.dry_run ? "Would add:" : "Added:", added);
}

/* An unquoted glob that the shell expands must not pass for one filter and some files. */
static void refuse_operands(const struct command *command)
{
	if (command->operands.count)
		usage_error("%s takes no file, but '%s' is given; quote a filter that has a glob",
			    command->action, command->operands.items[0]);
}

static enum exit_status run_delete(struct command *command)
{
	refuse_operands(command);
	struct dwfind_events *deleted;
	struct dwfind_error *error = dwfind_delete_events(
		command->queries.items, command->queries.count, &tracefs_options, &deleted);
	if (error)
		return report_error(error);
	return print_events(command, "delete",
			    tracefs_options.dry_run ? "Would delete:" : "Deleted:", deleted);
}

static enum exit_status run_list(struct command *command)
{
	refuse_operands(command);
	if (command->queries.count > 1)
		usage_error("-l takes one filter; join several with |");
	struct dwfind_events *events;
	/* Lines are an extra, so what keeps one from being found is no warning. */
	if (command->verbosity != VERBOSITY_DETAILED)
		dwfind_context_on_message(command->context, NULL, NULL);
	struct dwfind_error *error = dwfind_list_events_with_lines(
		command->context, command->vmlinux,
		command->queries.count ? command->queries.items[0] : NULL, &events);
	return error ? report_error(error) : print_events(command, "list", NULL, events);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	switch (key) {
	case 'a':
		command_choose(state, "-a", run_add, argument);
		return 0;
	case 'd':
		command_choose(state, "-d", run_delete, argument);
		return 0;
	case 'l':
		command_choose(state, "-l", run_list, argument ? argument : optional_word(state));
		return 0;
	case 'n':
		((struct command *)state->input)->dry_run = tracefs_options.dry_run = true;
		return 0;
	case 'f':
		tracefs_options.force = true;
		return 0;
	case ARGP_KEY_END:
		if (tracefs_options.force && ((struct command *)state->input)->run != run_add)
			usage_error("-f goes with -a");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{"add", 'a', "PROBE", 0, "Add a probe to tracefs; of several, all or none", HELP_PROBE},
	{"del", 'd', "FILTER", 0, "Delete probes from tracefs", 0},
	{"list", 'l', "FILTER", OPTION_ARG_OPTIONAL, "List the probes in tracefs", 0},
	{"dry-run", 'n', NULL, 0, "With -a, -d or --trace, change nothing", 0},
	{"force", 'f', NULL, 0, "With -a, number an event whose name is taken", 0},
	{0},
};

const struct argp tracefs_argp = {.options = options, .parser = parse_option};
