/* -V: the variables that a probe could record. */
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

static const char *const kind_names[] = {
	[DWFIND_VARIABLE_PARAMETER] = "parameter",
	[DWFIND_VARIABLE_LOCAL] = "local",
	[DWFIND_VARIABLE_GLOBAL] = "global",
};

static bool wants_externs;
static bool wants_ranges;

static void print_scope_record(const struct dwfind_scopes *scopes, size_t index)
{
	const struct dwfind_scope *scope = scopes->items[index];
	json_object *record = record_new();
	record_site(record, scope->site);
	record_caveats(record, scope->site, scopes->caveats, index ? NULL : scopes->skipped);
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
	print_callee(site, "\t");
	print_branch(site, "\t");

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
	for (size_t i = 0; i < scopes->count; i++) {
		if (command->json)
			print_scope_record(scopes, i);
		else
			print_scope(scopes->items[i]);
	}
	dwfind_scopes_free(scopes);
	return NULL;
}

static enum exit_status run_variables(struct command *command)
{
	return command_answer_each(command, answer_variables);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct command *command = state->input;
	switch (key) {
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
	{"vars", 'V', "POINT", 0, "Show the variables that a probe can fetch there", HELP_PROBE},
	{"externs", KEY_EXTERNS, NULL, 0, "With -V, show globals too", 0},
	{"range", KEY_RANGE, NULL, 0, "With -V, show where each variable can be fetched", 0},
	{0},
};

const struct argp variables_argp = {.options = options, .parser = parse_option};
