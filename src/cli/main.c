#include "command.h"
#include "drop_in.h"
#include "parsers.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	ADDRESS_SPACE_PER_ARENA = 512 << 20,
};

static const struct argp_child families[] = {
	{.argp = &find_argp},
	{.argp = &markers_argp},
	{.argp = &probe_argp},
	{.argp = &variables_argp},
	{.argp = &tracefs_argp},
	{.argp = &trace_argp},
	{.argp = &why_argp},
	{.argp = &check_argp},
	{.argp = &address_argp},
	{.argp = &stack_argp},
	{.argp = &target_options_argp},
	{.argp = &general_options_argp},
	{0},
};

static const struct argp_option headings[] = {
	{NULL, 0, NULL, 0, "Diagnose:", HELP_DIAGNOSE},
	{NULL, 0, NULL, 0, "Unwind:", HELP_STACK},
	{0},
};

static const char help[] =
	"Finds where a source function really is in optimised code, probes it, and turns "
	"addresses and stacks back into source.\n"
	"\n"
	"Examples:\n"
	"  dwfind -L parse ./server                   the lines that can be probed\n"
	"  dwfind -V parse:4 ./server                 the variables at one of them\n"
	"  dwfind -x libc -P malloc                   every site of a function\n"
	"  dwfind -D 'vfs_read file count'            a line for kprobe_events\n"
	"  dwfind --trace 'vfs_read count' -- ls      a command's hits, as root\n"
	"  dwfind --why parse ./server                why a probe does not resolve\n"
	"  dwfind -A 0x1189 ./server                  an address as source\n"
	"  dwfind --stack core                        the call stacks in a core file"
	"\v"
	"Grammars, as for perf probe:\n"
	"  LINES   FUNC[@FILE][:A[+N|-B]]  or  FILE[:A[+N|-B]]\n"
	"  POINT   FUNC[@FILE][:N|:*|+OFFSET|%return|%exit|%call[(GLOB)]|;PATTERN]\n"
	"          or  FILE:N[:COLUMN]  or  FILE;PATTERN  or  0xADDRESS\n"
	"          or  %sdt_PROVIDER:NAME\n"
	"  PROBE   [[GROUP:]EVENT=]POINT [ARG...], and for --trace [if CONDITION]\n"
	"  FILTER  globs, joined by ! & | and parentheses\n"
	"\n"
	"Exit status: 0 answered, 1 no answer, 2 bad usage or an unreadable input.\n"
	"dwfind(1) is the reference, and leads to a page for each job.";

static error_t share_command(int key, char *argument, struct argp_state *state)
{
	(void)argument;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	for (size_t i = 0; families[i].argp; i++)
		state->child_inputs[i] = state->input;
	return 0;
}

static void parse_arguments(int argc, char **argv, struct command *command)
{
	const struct argp argp = {
		.options = headings,
		.parser = share_command,
		.args_doc = "ACTION [FILE]",
		.doc = help,
		.children = families,
	};
	argp_err_exit_status = EXIT_BAD_INPUT;
	error_t error = argp_parse(&argp, argc, argv, 0, NULL, command);
	if (error)
		usage_error("cannot read the command line: %s", strerror(error));
	command_validate(command);
}

/* malloc reserves 64 MiB for the arena of each thread, which would use up a limit on addresses. */
static void fit_arenas_to_limit(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
		return;
	rlim_t arenas = limit.rlim_cur / ADDRESS_SPACE_PER_ARENA + 1;
	if (arenas < INT_MAX)
		mallopt(M_ARENA_MAX, (int)arenas);
}

/*
 * A file opened later would take the number of a closed stream, and be read as input or get the
 * messages. The wrong mode keeps the stream failing.
 */
static void hold_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			(void)!open("/dev/null",
				    (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	struct command command = {.site_options = DWFIND_SITE_OPTIONS};
	hold_closed_streams();
	fit_arenas_to_limit();
	output_start();
	struct dwfind_error *error = dwfind_context_new(&command.context);
	if (error)
		return report_error(error);
	tool_runner *tool = argc > 0 ? tool_named(argv[0]) : NULL;
	if (tool)
		return run_tool(tool, command.context, argc, argv);
	parse_arguments(argc, argv, &command);
	output_configure(command.context, command.color, command.verbosity);

	enum exit_status status = command.run(&command);
	stop_if_memory_ran_out();
	if (command.strict && output_has_warned())
		status = worse_status(status, EXIT_NO_ANSWER);

	dwfind_context_free(command.context);
	free(command.queries.items);
	free(command.operands.items);
	free(command.more_modules.items);
	return status;
}
