/* The options of -A, --oops, --symbolize and --cfi, and where their queries come from. */
#include "address.h"

#include "line_reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
	KEY_CFI = FIRST_LONG_KEY,
	KEY_OOPS,
	KEY_SYMBOLIZE,
	KEY_FILE_OFFSETS,
	KEY_LOAD_ADDRESS,
	KEY_KASLR_OFFSET,
	KEY_RETURN_ADDRESSES,
};

static const struct argp_option options[] = {
	{NULL, 0, NULL, 0, "From addresses to the source:", HELP_ADDRESS},
	{"addr", 'A', "ADDRESS", 0, "Give its source lines; - reads standard input", 0},
	{"oops", KEY_OOPS, "FILE", OPTION_ARG_OPTIONAL, "Add source lines to a kernel log", 0},
	{"symbolize", KEY_SYMBOLIZE, "FILE", OPTION_ARG_OPTIONAL,
	 "Add source lines to a program's crash report", 0},
	{"cfi", KEY_CFI, "ADDRESS|FUNC", 0, "Print the unwind rules there", 0},
	{"file-offsets", KEY_FILE_OFFSETS, NULL, 0, "Addresses are offsets in the file", 0},
	{"load-address", KEY_LOAD_ADDRESS, "HEX", 0,
	 "Addresses are of a file that was loaded at HEX", 0},
	{"kaslr-offset", KEY_KASLR_OFFSET, "HEX", 0,
	 "Addresses are of a kernel moved by HEX, or auto", 0},
	{"return-addresses", KEY_RETURN_ADDRESSES, NULL, 0,
	 "Addresses are returns: describe their calls", 0},
	{0},
};

static const char *const oops_formats[] = {"full", "lines", NULL};

static struct dwfind_address_options address_options = DWFIND_ADDRESS_OPTIONS;
static const char *space_flag;
static bool asks_running_kernel;

struct session {
	const struct command *command;
	struct dwfind_target *target;
	queries_answerer *answer;
	enum exit_status status;
};

static char *trim(char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
		*--end = '\0';
	return text;
}

static bool answer(struct session *session, struct words queries, bool are_from_input)
{
	enum exit_status status = session->answer(session->command, session->target,
						  &address_options, queries, are_from_input);
	session->status = worse_status(session->status, status);
	return status != EXIT_BAD_INPUT;
}

static bool answer_lines(void *data, char **lines, size_t count)
{
	struct words queries = {(const char **)lines, 0};
	for (size_t i = 0; i < count; i++) {
		char *query = trim(lines[i]);
		if (*query)
			lines[queries.count++] = query;
	}
	return answer(data, queries, true);
}

static enum exit_status run(const struct command *command, queries_answerer *answerer)
{
	struct session session = {.command = command, .answer = answerer};
	struct dwfind_error *error = command_open_target(command, &session.target);
	if (!error && asks_running_kernel)
		error = dwfind_running_kaslr_offset(session.target, &address_options.base);
	if (error) {
		dwfind_target_close(session.target);
		return report_error(error);
	}
	address_options.no_inlines = command->site_options.no_inlines;

	const struct words *queries = &command->queries;
	for (size_t start = 0, end; start < queries->count; start = end + 1) {
		for (end = start; end < queries->count && strcmp(queries->items[end], "-") != 0;)
			end++;
		answer(&session, (struct words){queries->items + start, end - start}, false);
		if (end < queries->count) {
			enum exit_status status = read_lines("-", answer_lines, &session);
			session.status = worse_status(session.status, status);
		}
	}
	dwfind_target_close(session.target);
	return session.status;
}

static enum exit_status run_addresses(struct command *command)
{
	return run(command, answer_addresses);
}

static enum exit_status run_cfi(struct command *command)
{
	return run(command, answer_cfi);
}

static void choose_space(const char *flag, enum dwfind_address_space space, const char *base)
{
	if (space_flag && space != address_options.space)
		usage_error("%s and %s contradict each other", space_flag, flag);
	space_flag = flag;
	address_options.space = space;
	if (!base)
		return;
	char *end;
	errno = 0;
	address_options.base = strtoull(base, &end, 16);
	if (!isxdigit((unsigned char)*base) || *end || errno)
		usage_error("%s takes a hex number, not '%s'", flag, base);
}

static void validate(const struct command *command)
{
	const char *flag = address_options.are_returns ? "--return-addresses" : space_flag;
	if (flag && command->run && command->run != run_addresses && command->run != run_cfi)
		usage_error("%s is for -A and --cfi, not for %s", flag, command->action);
	if (space_flag && command->pid)
		usage_error("with -p, addresses are those of the process; leave %s out",
			    space_flag);
}

/* argp takes an optional argument only after "=", but users also put it after a space. */
static const char *optional_file(struct argp_state *state, const char *argument)
{
	if (argument || state->next >= state->argc)
		return argument ? argument : "-";
	const char *next = state->argv[state->next];
	return next[0] != '-' || !next[1] ? state->argv[state->next++] : "-";
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct command *command = state->input;
	switch (key) {
	case 'A':
		command_choose(state, "-A", run_addresses, argument);
		return 0;
	case KEY_CFI:
		command_choose(state, "--cfi", run_cfi, argument);
		return 0;
	case KEY_OOPS:
		command_choose(state, "--oops", run_oops, optional_file(state, argument));
		command->formats = oops_formats;
		command->takes_modules = true;
		return 0;
	case KEY_SYMBOLIZE:
		command_choose(state, "--symbolize", run_symbolize, optional_file(state, argument));
		return 0;
	case KEY_FILE_OFFSETS:
		choose_space("--file-offsets", DWFIND_ADDRESS_FILE_OFFSET, NULL);
		return 0;
	case KEY_LOAD_ADDRESS:
		choose_space("--load-address", DWFIND_ADDRESS_LOADED, argument);
		return 0;
	case KEY_KASLR_OFFSET:
		asks_running_kernel = strcmp(argument, "auto") == 0;
		choose_space("--kaslr-offset", DWFIND_ADDRESS_KASLR,
			     asks_running_kernel ? NULL : argument);
		return 0;
	case KEY_RETURN_ADDRESSES:
		address_options.are_returns = true;
		return 0;
	case ARGP_KEY_END:
		validate(command);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp address_argp = {.options = options, .parser = parse_option};
