#include "command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void words_add(struct words *words, const char *word)
{
	words->items = allocated(reallocarray(words->items, words->count + 1, sizeof(word)));
	words->items[words->count++] = word;
}

void usage_error(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = new_text_from(format, arguments);
	va_end(arguments);
	report_failure(EXIT_BAD_INPUT, "%s\nTry 'dwfind --help'.", text);
	free(text);
	exit(EXIT_BAD_INPUT);
}

uint64_t parse_number(const char *flag, const char *text, uint64_t least, uint64_t most)
{
	char *end;
	errno = 0;
	uint64_t value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most)
		usage_error("%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", flag,
			    least, most, text);
	return value;
}

void command_choose(struct argp_state *state, const char *flag, action_runner *run,
		    const char *query)
{
	struct command *command = state->input;
	if (command->action && strcmp(command->action, flag) != 0)
		usage_error("%s and %s are different actions; give one at a time", command->action,
			    flag);
	command->action = flag;
	command->run = run;
	if (query)
		words_add(&command->queries, query);
}

const char *optional_word(struct argp_state *state)
{
	bool has_word = state->next < state->argc && state->argv[state->next][0] != '-';
	return has_word ? state->argv[state->next++] : NULL;
}

static void validate_format(const struct command *command)
{
	if (!command->formats)
		usage_error("%s takes no --format; for JSON, use --json", command->action);
	char known[128] = "";
	for (const char *const *format = command->formats; *format; format++) {
		if (strcmp(*format, command->format) == 0)
			return;
		size_t used = strlen(known);
		snprintf(known + used, sizeof(known) - used, "%s%s", used ? ", " : "", *format);
	}
	usage_error("%s has no format '%s'; its formats are: %s", command->action, command->format,
		    known);
}

void command_validate(const struct command *command)
{
	if (!command->run)
		usage_error("no action is given, such as -L FUNCTION, -P POINT or -F");
	if (command->format)
		validate_format(command);
	if (command->filter && !command->takes_filter)
		usage_error("%s takes no --filter", command->action);
	if (command->more_modules.count > 0 && !command->takes_modules)
		usage_error("-m is given twice, as '%s' and as '%s'", command->module,
			    command->more_modules.items[0]);
	if (command->pid && command->target_ns)
		usage_error("-p already looks in the root of its process; leave --target-ns out");
}

bool command_has_target_option(const struct command *command)
{
	return command->exec || command->vmlinux || command->module || command->pid;
}

/* The program that -x or the operand names, or NULL. */
static const char *named_file(const struct command *command)
{
	const struct words *operands = &command->operands;
	if (operands->count > (command->exec ? 0 : 1))
		usage_error("%s takes one target, but '%s' and '%s' are given", command->action,
			    command->exec ? command->exec : operands->items[0],
			    operands->items[command->exec ? 0 : 1]);
	return operands->count ? operands->items[0] : command->exec;
}

struct dwfind_error *command_open_target(const struct command *command,
					 struct dwfind_target **target)
{
	struct dwfind_context *context = command->context;
	const char *file = named_file(command);
	const char *kernel_flag = command->module ? "-m" : command->vmlinux ? "-k" : NULL;
	if (kernel_flag && (file || command->pid))
		usage_error("%s takes one target, but %s and %s are given", command->action,
			    kernel_flag, file ? file : "-p");
	if (command->target_ns && !file)
		usage_error("--target-ns needs a program: name one with -x");

	if (command->pid)
		return dwfind_target_open_process(context, command->pid, file, target);
	if (command->target_ns)
		return dwfind_target_open_in_root_of(context, command->target_ns, file, target);
	if (command->module)
		return dwfind_target_open_module(context, command->module, command->vmlinux,
						 target);
	if (file)
		return dwfind_target_open(context, file, target);
	return dwfind_target_open_kernel(context, command->vmlinux, target);
}

enum exit_status command_answer_each(const struct command *command, query_answerer *answer)
{
	struct dwfind_target *target;
	struct dwfind_error *error = command_open_target(command, &target);
	if (error)
		return report_error(error);
	enum exit_status status = EXIT_ANSWERED;
	for (size_t i = 0; i < command->queries.count; i++) {
		error = answer(command, target, command->queries.items[i]);
		status = worse_status(status, report_error(error));
	}
	dwfind_target_close(target);
	return status;
}
