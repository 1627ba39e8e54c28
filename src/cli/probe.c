/* -D and -V: the definitions of a probe, and the variables that it could record. */
#include "command.h"
#include "record.h"
#include "site.h"

#include <dwfind/probe.h>
#include <dwfind/variables.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
	KEY_EXTERNS = FIRST_LONG_KEY,
	KEY_RANGE,
};

static const char *const formats[] = {"tracefs", "bpftrace", NULL};

static const char *const kind_names[] = {
	[DWFIND_VARIABLE_PARAMETER] = "parameter",
	[DWFIND_VARIABLE_LOCAL] = "local",
	[DWFIND_VARIABLE_GLOBAL] = "global",
};

static bool wants_externs;
static bool wants_ranges;

static void print_definition_record(const struct dwfind_definition *definition)
{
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
	record_print(record);
}

static struct dwfind_error *print_bpftrace(const struct command *command, const char *query,
					   const struct dwfind_probe *probe)
{
	char *program;
	struct dwfind_error *error = dwfind_probe_to_bpftrace(probe, &program);
	if (error)
		return error;
	if (command->json) {
		json_object *record = record_new();
		record_string(record, "query", query);
		record_string(record, "program", program);
		record_print(record);
	} else {
		for (const char *line = program; *line; line += strcspn(line, "\n") + 1) {
			print_source(STYLE_PLAIN, line, strcspn(line, "\n"));
			print_newline();
		}
	}
	free(program);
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
	if (command->format && strcmp(command->format, "bpftrace") == 0) {
		error = print_bpftrace(command, query, probe);
	} else {
		for (size_t i = 0; i < probe->count; i++) {
			if (command->json)
				print_definition_record(probe->items[i]);
			else
				print_line("%s", probe->items[i]->line);
		}
	}
	dwfind_probe_free(probe);
	return error;
}

static void print_scope_record(const struct dwfind_scope *scope)
{
	json_object *record = record_new();
	record_site(record, scope->site);
	json_object *variables = record_array(record, "variables");
	for (const struct dwfind_variable *variable = scope->variables; variable;
	     variable = variable->next) {
		json_object *item = array_add_record(variables);
		record_string(item, "name", variable->name);
		record_string(item, "type", variable->type);
		record_string(item, "kind", kind_names[variable->kind]);
		record_string(item, "fetch", variable->fetch);
		record_string(item, "missing", variable->missing);
		if (!wants_ranges) {
			record_null(item, "ranges");
			continue;
		}
		json_object *ranges = record_array(item, "ranges");
		for (const struct dwfind_variable_range *range = variable->ranges; range;
		     range = range->next) {
			json_object *span = array_add_record(ranges);
			record_string(span, "symbol", range->symbol);
			record_number(span, "start", (int64_t)range->start);
			record_number(span, "end", (int64_t)range->end);
		}
	}
	record_print(record);
}

/* As @<vfs_read+[0-31,40-52]>, once for each symbol. */
static void print_ranges(const struct dwfind_variable_range *range)
{
	for (const char *symbol = NULL; range; symbol = range->symbol, range = range->next) {
		if (range->symbol == symbol)
			print(",");
		else
			print("\t@<%s+[", range->symbol);
		print("%" PRIu64 "-%" PRIu64, range->start, range->end);
		if (!range->next || range->next->symbol != range->symbol)
			print("]>");
	}
}

static void print_variable(const struct dwfind_variable *variable)
{
	print("\t\t");
	if (wants_ranges)
		print("%s\t", variable->missing				 ? "[INV]"
			      : variable->kind == DWFIND_VARIABLE_GLOBAL ? "[EXT]"
									 : "[VAL]");
	print("%s\t", variable->type);
	print_styled(variable->missing ? STYLE_FAINT : STYLE_NAME, "%s", variable->name);
	print_ranges(variable->ranges);
	print_newline();
}

/* perf's order. */
static int by_type_and_name(const void *a, const void *b)
{
	const struct dwfind_variable *left = *(const struct dwfind_variable *const *)a;
	const struct dwfind_variable *right = *(const struct dwfind_variable *const *)b;
	int order = strcmp(left->type, right->type);
	return order ? order : strcmp(left->name, right->name);
}

static void print_scope(const struct dwfind_scope *scope)
{
	const struct dwfind_site *site = scope->site;
	if (site->symbol)
		print_line("\t@<%s+%" PRIu64 ">", site->symbol, site->offset);
	else
		print_line("\t@<0x%" PRIx64 ">", site->address);

	size_t total = 0, count = 0;
	for (const struct dwfind_variable *each = scope->variables; each; each = each->next)
		total++;
	const struct dwfind_variable **listed =
		allocated(calloc(total + 1, sizeof(const struct dwfind_variable *)));
	for (const struct dwfind_variable *each = scope->variables; each; each = each->next) {
		if (!each->missing || each->ranges)
			listed[count++] = each;
		if (each->missing)
			report(each->kind == DWFIND_VARIABLE_PARAMETER ? DWFIND_MESSAGE_NOTE
								       : DWFIND_MESSAGE_DETAIL,
			       "'%s' cannot be fetched at 0x%" PRIx64 ": %s", each->name,
			       site->address, each->missing);
	}
	qsort(listed, count, sizeof(const struct dwfind_variable *), by_type_and_name);
	for (size_t i = 0; i < count; i++)
		print_variable(listed[i]);
	if (count == 0)
		print_line("\t\t(No matched variables)");
	free(listed);
}

static struct dwfind_error *answer_variables(const struct command *command,
					     struct dwfind_target *target, const char *query)
{
	struct dwfind_variable_options options = DWFIND_VARIABLE_OPTIONS;
	options.sites = &command->site_options;
	options.filter = command->filter;
	options.with_globals = wants_externs;
	options.with_ranges = wants_ranges;
	struct dwfind_scopes *scopes;
	struct dwfind_error *error = dwfind_list_variables(target, query, &options, &scopes);
	if (error)
		return error;
	if (!command->json)
		print_line("Available variables at %s", query);
	for (size_t i = 0; i < scopes->count; i++)
		(command->json ? print_scope_record : print_scope)(scopes->items[i]);
	dwfind_scopes_free(scopes);
	return NULL;
}

static enum exit_status run_definitions(struct command *command)
{
	return command_answer_each(command, answer_definition);
}

static enum exit_status run_variables(struct command *command)
{
	return command_answer_each(command, answer_variables);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct command *command = state->input;
	switch (key) {
	case 'D':
		command_choose(state, "-D", run_definitions, argument);
		command->formats = formats;
		return 0;
	case 'V':
		command_choose(state, "-V", run_variables, argument);
		command->takes_filter = true;
		return 0;
	case KEY_EXTERNS:
		wants_externs = true;
		return 0;
	case KEY_RANGE:
		wants_ranges = true;
		return 0;
	case ARGP_KEY_END:
		if ((wants_externs || wants_ranges) && command->run != run_variables)
			usage_error("%s goes only with -V",
				    wants_externs ? "--externs" : "--range");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{NULL, 0, NULL, 0, "Probe:", HELP_PROBE},
	{"definition", 'D', "PROBE", 0,
	 "Write the lines for kprobe_events or uprobe_events, or with --format=bpftrace a program",
	 0},
	{"vars", 'V', "POINT", 0, "Show the variables that a probe can fetch at each site", 0},
	{"externs", KEY_EXTERNS, NULL, 0, "With -V, show globals too", 0},
	{"range", KEY_RANGE, NULL, 0, "With -V, show where each variable can be fetched", 0},
	{0},
};

const struct argp probe_argp = {.options = options, .parser = parse_option};
