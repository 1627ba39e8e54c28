/* --why: an explanation on one screen, or as JSON. */
#include "command.h"
#include "record.h"
#include "wrap.h"

#include <dwfind/why.h>
#include <string.h>

enum {
	KEY_WHY = FIRST_LONG_KEY,
	INDENT = 2,
	MOST_CODES = 8,
};

static const struct {
	const char *key;
	const char *heading;
	size_t shown; /* So many fit on a screen. */
} TOPICS[] = {
	[DWFIND_TOPIC_FILE] = {"file", "Files", SIZE_MAX},
	[DWFIND_TOPIC_DEFINITION] = {"definition", "Definitions", 3},
	[DWFIND_TOPIC_DIE] = {"die", "DIEs that bear the name", 6},
	[DWFIND_TOPIC_INSTANCE] = {"instance", "Instances", 4},
	[DWFIND_TOPIC_SITE] = {"site", "Sites", 3},
	[DWFIND_TOPIC_OMISSION] = {"omission", "Left out", 3},
	[DWFIND_TOPIC_ARGUMENT] = {"argument", "Arguments", 12},
	[DWFIND_TOPIC_BUG] = {"bug", "Known bugs", SIZE_MAX},
};

static void print_record(const char *query, const struct dwfind_explanation *explanation)
{
	json_object *record = record_new();
	record_string(record, "query", query);
	record_bool(record, "resolves", !explanation->failure);
	record_number(record, "sites", (int64_t)explanation->site_count);
	AUTO_FREE char *failure = with_remedies(explanation->failure, "\n", explanation->remedies);
	record_string(record, "failure", failure);
	json_object *reasons = record_array(record, "reasons");
	for (size_t i = 0; i < explanation->count; i++) {
		const struct dwfind_reason *reason = explanation->items[i];
		json_object *item = array_add_record(reasons);
		record_string(item, "topic", TOPICS[reason->topic].key);
		record_string(item, "code", reason->code);
		AUTO_FREE char *text = with_remedies(reason->text, "\n", reason->remedies);
		record_string(item, "text", text);
		record_number(item, "count", (int64_t)reason->count);
		record_string(item, "file", reason->file);
		record_line(item, "line", reason->line);
		record_hex_if(item, "die", reason->has_die, reason->die);
		record_hex_if(item, "address", reason->has_address, reason->address);
	}
	record_print(record);
}

/* Sums up the reasons that are not shown, by code. */
static void print_rest(const struct dwfind_reason *const *reasons, size_t count)
{
	struct tally {
		const char *code;
		size_t count;
	} tallies[MOST_CODES + 1] = {{0}};
	size_t total = 0;
	for (size_t i = 0; i < count; i++) {
		struct tally *tally = tallies;
		while (tally < tallies + MOST_CODES && tally->code &&
		       strcmp(tally->code, reasons[i]->code) != 0)
			tally++;
		*tally = (struct tally){reasons[i]->code, tally->count + reasons[i]->count};
		total += reasons[i]->count;
	}
	print_styled(STYLE_FAINT, "%*sand %zu more", INDENT, "", total);
	for (size_t i = 0; tallies[1].code && i < MOST_CODES && tallies[i].code; i++)
		print_styled(STYLE_FAINT, "%s %zu %s", i == 0 ? ":" : ",", tallies[i].count,
			     tallies[i].code);
	print_styled(STYLE_FAINT, "; -v shows all");
	print_newline();
}

static void print_topic(const struct dwfind_reason *const *reasons, size_t count, bool shows_all)
{
	enum dwfind_topic topic = reasons[0]->topic;
	print_styled(STYLE_HEADING, "%s", TOPICS[topic].heading);
	print_newline();
	/* The line that would count one more may as well show it. */
	size_t shown = shows_all || count - 1 <= TOPICS[topic].shown ? count : TOPICS[topic].shown;
	for (size_t i = 0; i < shown; i++) {
		AUTO_FREE char *text = with_remedies(reasons[i]->text, "\n", reasons[i]->remedies);
		print_wrapped(INDENT, 2 * INDENT, text);
	}
	if (shown < count)
		print_rest(reasons + shown, count - shown);
}

static void print_text(const char *query, const struct dwfind_explanation *explanation,
		       bool shows_all)
{
	const struct dwfind_reason *const *reasons = explanation->items;
	for (size_t first = 0, end = 0; first < explanation->count; first = end) {
		while (end < explanation->count && reasons[end]->topic == reasons[first]->topic)
			end++;
		print_topic(reasons + first, end - first, shows_all);
	}
	if (explanation->failure) {
		print_styled(STYLE_ERROR, "'%s' %s:", query,
			     explanation->site_count > 0 ? "has sites, but is refused"
							 : "does not resolve");
		print_newline();
		AUTO_FREE char *failure =
			with_remedies(explanation->failure, "\n", explanation->remedies);
		print_wrapped(INDENT, INDENT, failure);
	} else {
		print_styled(STYLE_HEADING, "'%s' resolves to %zu site%s.", query,
			     explanation->site_count, explanation->site_count == 1 ? "" : "s");
		print_newline();
	}
}

static enum exit_status explain(const struct command *command, struct dwfind_target *target,
				const char *query)
{
	struct dwfind_explanation *explanation;
	struct dwfind_error *error =
		dwfind_explain(target, query, &command->site_options, &explanation);
	if (error)
		return report_error(error);
	if (command->json)
		print_record(query, explanation);
	else
		print_text(query, explanation, command->verbosity == VERBOSITY_DETAILED);
	enum exit_status status = explanation->failure ? EXIT_NO_ANSWER : EXIT_ANSWERED;
	dwfind_explanation_free(explanation);
	return status;
}

static enum exit_status run_why(struct command *command)
{
	struct dwfind_target *target;
	struct dwfind_error *error = command_open_target(command, &target);
	if (error)
		return report_error(error);
	enum exit_status status = EXIT_ANSWERED;
	for (size_t i = 0; i < command->queries.count; i++) {
		if (i > 0 && !command->json)
			print_newline();
		status = worse_status(status, explain(command, target, command->queries.items[i]));
	}
	dwfind_target_close(target);
	return status;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	if (key != KEY_WHY)
		return ARGP_ERR_UNKNOWN;
	command_choose(state, "--why", run_why, argument);
	return 0;
}

static const struct argp_option OPTIONS[] = {
	{"why", KEY_WHY, "PROBE", 0, "Say how a probe resolves, or why it does not", HELP_DIAGNOSE},
	{0},
};

const struct argp why_argp = {.options = OPTIONS, .parser = parse_option};
