/* -D: the definitions of a probe. */
#include "command.h"
#include "record.h"
#include "site.h"

#include <dwfind/probe.h>
#include <dwfind/variables.h>
#include <stdlib.h>
#include <string.h>

static const char *const formats[] = {"tracefs", "bpftrace", "bpftrace-0.20", NULL};

static void print_definition_record(const struct dwfind_probe *probe, size_t index)
{
	const struct dwfind_definition *definition = probe->items[index];
	json_object *record = record_new();
	record_string(record, "definition", definition->line);
	record_string(record, "group", definition->group);
	record_string(record, "event", definition->event);
	record_string(record, "probe", definition->is_uprobe ? "uprobe" : "kprobe");
	record_bool(record, "return", definition->is_return);
	record_string(record, "place", definition->place);
	json_object *arguments = record_array(record, "arguments");
	for (const struct dwfind_argument *argument = definition->arguments; argument;
	     argument = argument->next) {
		json_object *item = array_add_record(arguments);
		record_string(item, "name", argument->name);
		record_string(item, "expression", argument->expression);
		record_string(item, "fetch", argument->fetch);
		record_string(item, "type", argument->type);
		record_string(item, "missing", argument->missing);
	}
	record_site(record, definition->site);
	record_caveats(record, definition->site, probe->caveats, index ? NULL : probe->skipped);
	record_print(record);
}

static struct dwfind_error *answer_bpftrace(const struct command *command,
					    struct dwfind_target *target, const char *query)
{
	enum dwfind_bpftrace_dialect dialect = strcmp(command->format, "bpftrace") == 0
						       ? DWFIND_BPFTRACE_0_17
						       : DWFIND_BPFTRACE_0_20;
	struct dwfind_bpftrace *result;
	struct dwfind_error *error =
		dwfind_define_bpftrace(target, query, &command->site_options, dialect, &result);
	if (error)
		return error;
	if (command->json) {
		json_object *record = record_new();
		record_string(record, "query", query);
		record_string(record, "program", result->program);
		record_caveats(record, &(struct dwfind_site){0}, result->caveats, result->skipped);
		record_print(record);
	} else {
		for (const char *line = result->program; *line; line += strcspn(line, "\n") + 1) {
			print_source(STYLE_PLAIN, line, strcspn(line, "\n"));
			print_newline();
		}
	}
	dwfind_bpftrace_free(result);
	return NULL;
}

static struct dwfind_error *answer_definition(const struct command *command,
					      struct dwfind_target *target, const char *query)
{
	struct dwfind_probe *probe;
	struct dwfind_error *error =
		dwfind_define_probe(target, query, &command->site_options, &probe);
	if (error)
		return error;
	for (size_t i = 0; i < probe->count; i++) {
		if (command->json)
			print_definition_record(probe, i);
		else
			print_line("%s", probe->items[i]->line);
	}
	dwfind_probe_free(probe);
	return NULL;
}

static enum exit_status run_definitions(struct command *command)
{
	bool is_bpftrace = command->format && strcmp(command->format, "tracefs") != 0;
	return command_answer_each(command, is_bpftrace ? answer_bpftrace : answer_definition);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct command *command = state->input;
	if (key != 'D')
		return ARGP_ERR_UNKNOWN;
	command_choose(state, "-D", run_definitions, argument);
	command->formats = formats;
	return 0;
}

static const struct argp_option options[] = {
	{NULL, 0, NULL, 0, "Probe:", HELP_PROBE},
	{"definition", 'D', "PROBE", 0, "Write a probe for tracefs, or for bpftrace", 0},
	{0},
};

const struct argp probe_argp = {.options = options, .parser = parse_option};
