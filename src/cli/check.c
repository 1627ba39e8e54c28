/* The options of --check and --die, and the JSON of --check. */
#include "check.h"

#include "record.h"

#include <stdlib.h>

enum {
	KEY_CHECK = FIRST_LONG_KEY,
	KEY_ONLY,
	KEY_IGNORE,
	KEY_COVERAGE,
	KEY_LIST_RULES,
	KEY_DIE,
};

/* Each list holds all the arguments of its flag, between commas. */
static struct {
	char *only;
	char *ignored;
	bool only_coverage;
} choice;

struct check_run {
	const struct command *command;
	struct check_totals totals;
	enum exit_status status;
};

static void print_finding_record(const char *target, const struct dwfind_finding *finding)
{
	json_object *record = record_new();
	record_string(record, "code", finding->rule->code);
	record_string(record, "severity", dwfind_severity_name(finding->rule->severity));
	record_string(record, "target", target);
	record_hex_if(record, "die", finding->has_die, finding->die);
	record_string(record, "function", finding->function);
	record_string(record, "producer", finding->producer);
	AUTO_FREE char *message = with_remedies(finding->message, "\n", finding->remedies);
	record_string(record, "message", message);
	record_string(record, "file", finding->file);
	record_line(record, "line", finding->line);
	record_string(record, "unit", finding->unit);
	record_hex_if(record, "address", finding->has_address, finding->address);
	record_print(record);
}

static void print_coverage_record(const struct dwfind_report *report)
{
	const struct dwfind_coverage *coverage = report->coverage;
	const struct dwfind_parameter_coverage *own = coverage->parameters;
	const struct dwfind_parameter_coverage *inlined = coverage->inlined_parameters;
	json_object *record = record_new();
	record_string(record, "target", report->target);
	record_number(record, "functions", (int64_t)coverage->functions);
	record_number(record, "functions_located", (int64_t)coverage->located_functions);
	record_number(record, "parameters", (int64_t)own->total);
	record_number(record, "parameters_located", (int64_t)own->located);
	record_number(record, "parameters_fetchable", (int64_t)own->fetchable);
	record_number(record, "inlined_parameters", (int64_t)inlined->total);
	record_number(record, "inlined_parameters_located", (int64_t)inlined->located);
	record_number(record, "inlined_parameters_fetchable", (int64_t)inlined->fetchable);
	record_print(record);
}

static void take_report(void *data, const struct dwfind_report *report,
			const struct dwfind_error *error)
{
	struct check_run *run = data;
	if (error) {
		AUTO_FREE char *failure = describe_error(error);
		run->status = report_failure(EXIT_BAD_INPUT, "%s", failure);
		return;
	}
	if (run->command->json && choice.only_coverage) {
		print_coverage_record(report);
	} else if (run->command->json) {
		for (size_t i = 0; i < report->count; i++)
			print_finding_record(report->target, report->items[i]);
	} else {
		if (run->totals.files > 0)
			print_newline();
		print_check_report(report, !choice.only_coverage, run->command->verbosity);
	}
	print_flush();
	check_totals_add(&run->totals, report);
}

static struct dwfind_error *check_all(const struct command *command, struct check_run *run)
{
	struct dwfind_check_options options = DWFIND_CHECK_OPTIONS;
	options.only = choice.only;
	options.ignored = choice.ignored;
	if (command->operands.count > 0 && !command_has_target_option(command) &&
	    !command->target_ns)
		return dwfind_check_files(command->context, command->operands.items,
					  command->operands.count, &options, take_report, run);

	struct dwfind_target *target;
	struct dwfind_error *error = command_open_target(command, &target);
	if (error)
		return error;
	error = dwfind_check_target(target, &options, take_report, run);
	dwfind_target_close(target);
	return error;
}

static enum exit_status run_check(struct command *command)
{
	struct check_run run = {.command = command};
	enum exit_status status = report_error(check_all(command, &run));
	if (run.totals.files > 1 && !command->json)
		print_check_totals(&run.totals);
	const size_t *found = run.totals.by_severity;
	if (found[DWFIND_SEVERITY_ERROR] > 0 ||
	    (command->strict && found[DWFIND_SEVERITY_WARNING] > 0))
		status = worse_status(status, EXIT_NO_ANSWER);
	return worse_status(status, run.status);
}

static enum exit_status run_list_rules(struct command *command)
{
	if (!command->json) {
		print_check_rules();
		return EXIT_ANSWERED;
	}
	const struct dwfind_rule *rule;
	for (size_t i = 0; (rule = dwfind_check_rule(i)); i++) {
		json_object *record = record_new();
		record_string(record, "code", rule->code);
		record_string(record, "severity", dwfind_severity_name(rule->severity));
		record_string(record, "summary", rule->summary);
		record_string(record, "cost", rule->cost);
		record_print(record);
	}
	return EXIT_ANSWERED;
}

static void extend_list(char **list, const char *codes)
{
	char *longer = *list ? new_text("%s,%s", *list, codes) : new_text("%s", codes);
	free(*list);
	*list = longer;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	static const char *const die_formats[] = {"text", "dot", NULL};
	struct command *command = state->input;
	switch (key) {
	case KEY_CHECK:
		command_choose(state, "--check", run_check, NULL);
		return 0;
	case KEY_ONLY:
		extend_list(&choice.only, argument);
		return 0;
	case KEY_IGNORE:
		extend_list(&choice.ignored, argument);
		return 0;
	case KEY_COVERAGE:
		choice.only_coverage = true;
		return 0;
	case KEY_LIST_RULES:
		command_choose(state, "--list-rules", run_list_rules, NULL);
		return 0;
	case KEY_DIE:
		command_choose(state, "--die", run_die, argument);
		command->formats = die_formats;
		return 0;
	case ARGP_KEY_END:
		if ((choice.only || choice.ignored) && command->run != run_check)
			usage_error("--only and --ignore choose the rules of --check");
		if (choice.only_coverage && command->run != run_check)
			usage_error("--coverage goes with --check");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option OPTIONS[] = {
	{"die", KEY_DIE, "FUNCTION", 0, "Print the DIEs that bear a name, and their links",
	 HELP_DIAGNOSE},
	{"check", KEY_CHECK, NULL, 0, "Report defects in the debuginfo of each FILE",
	 HELP_DIAGNOSE},
	{"only", KEY_ONLY, "CODES", 0, "With --check, run only these rules", HELP_DIAGNOSE},
	{"ignore", KEY_IGNORE, "CODES", 0, "With --check, leave these rules out", HELP_DIAGNOSE},
	{"coverage", KEY_COVERAGE, NULL, 0, "With --check, print only the figures", HELP_DIAGNOSE},
	{"list-rules", KEY_LIST_RULES, NULL, 0, "List the rules of --check", HELP_DIAGNOSE},
	{0},
};

const struct argp check_argp = {.options = OPTIONS, .parser = parse_option};
