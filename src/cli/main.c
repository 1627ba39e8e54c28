#include "command.h"
#include "options.h"

#include <stdlib.h>
#include <string.h>

extern const struct argp find_argp __attribute__((weak));
extern const struct argp markers_argp __attribute__((weak));
extern const struct argp probe_argp __attribute__((weak));
extern const struct argp tracefs_argp __attribute__((weak));
extern const struct argp why_argp __attribute__((weak));
extern const struct argp check_argp __attribute__((weak));
extern const struct argp address_argp __attribute__((weak));
extern const struct argp stack_argp __attribute__((weak));

static const struct argp *const families[] = {
	&find_argp,  &markers_argp, &probe_argp, &tracefs_argp,	       &why_argp,
	&check_argp, &address_argp, &stack_argp, &target_options_argp, &general_options_argp,
};

enum {
	FAMILY_COUNT = sizeof(families) / sizeof(families[0]),
};

static const char help[] =
	"Finds where a source function really is in optimised code, writes probes for it, and "
	"turns addresses and stacks back into source."
	"\v"
	"Grammars, as for perf probe:\n"
	"  LINES   FUNC[@FILE][:A[+N|-B]]  or  FILE[:A[+N|-B]]\n"
	"  POINT   FUNC[@FILE][:N|+OFFSET|%return|;PATTERN]  or  FILE:N  or\n"
	"          FILE;PATTERN  or  0xADDRESS  or  %sdt_PROVIDER:NAME\n"
	"  PROBE   [[GROUP:]EVENT=]POINT [ARG...]\n"
	"  FILTER  globs, joined by ! & | and parentheses\n"
	"\n"
	"Examples:\n"
	"  dwfind -k vmlinux -s linux -L vfs_read     the lines that can be probed\n"
	"  dwfind -k vmlinux -F 'vfs_* & !*_iter*'    functions, also inlined ones\n"
	"  dwfind -x libc -P malloc                   every site of a function\n"
	"  dwfind -D 'vfs_read file count'            a line for kprobe_events\n"
	"  dwfind --why parse ./server                why a probe does not resolve\n"
	"  dwfind -A 0x1189 ./server                  an address as source\n"
	"  dwfind --stack core                        the call stacks in a core file\n"
	"\n"
	"Exit status: 0 answered, 1 no answer, 2 bad usage or an unreadable input.\n"
	"dwfind(1) is the reference.";

static error_t share_command(int key, char *argument, struct argp_state *state)
{
	(void)argument;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	for (size_t i = 0, child = 0; i < FAMILY_COUNT; i++)
		if (families[i])
			state->child_inputs[child++] = state->input;
	return 0;
}

static void parse_arguments(int argc, char **argv, struct command *command)
{
	struct argp_child children[FAMILY_COUNT + 1] = {0};
	for (size_t i = 0, child = 0; i < FAMILY_COUNT; i++)
		if (families[i])
			children[child++].argp = families[i];
	const struct argp argp = {
		.parser = share_command,
		.args_doc = "ACTION [FILE]",
		.doc = help,
		.children = children,
	};
	argp_err_exit_status = EXIT_BAD_INPUT;
	error_t error = argp_parse(&argp, argc, argv, 0, NULL, command);
	if (error)
		usage_error("cannot read the command line: %s", strerror(error));
	command_validate(command);
}

int main(int argc, char **argv)
{
	struct command command = {.site_options = DWFIND_SITE_OPTIONS};
	output_start();
	struct dwfind_error *error = dwfind_context_new(&command.context);
	if (error)
		return report_error(error);
	parse_arguments(argc, argv, &command);
	output_configure(command.context, command.color, command.verbosity);

	enum exit_status status = command.run(&command);
	if (command.strict && output_has_warned())
		status = worse_status(status, EXIT_NO_ANSWER);

	dwfind_context_free(command.context);
	free(command.queries.items);
	free(command.operands.items);
	return status;
}
