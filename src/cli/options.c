/* The options that all actions share. */
#include "command.h"
#include "parsers.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
	KEY_SOURCE_MAP = FIRST_LONG_KEY,
	KEY_DEBUG_DIR,
	KEY_SYSROOT,
	KEY_TARGET_NS,
	KEY_JSON,
	KEY_FORMAT,
	KEY_FILTER,
	KEY_MAX_PROBES,
	KEY_NO_INLINES,
	KEY_BRANCHES,
	KEY_DEMANGLE,
	KEY_NO_DEMANGLE,
	KEY_STRICT,
	KEY_COLOR,
	KEY_NO_CACHE,
	KEY_VERSION,
	KEY_PERF_CACHE,
	KEY_PERF_BOOTCONFIG,
};

/* Any unique prefix names an option. The hidden ones keep those that later options also have. */
static const struct argp_option target_options[] = {
	{NULL, 0, NULL, 0, "Target (without one, the running kernel):", HELP_TARGET},
	{"exec", 'x', "FILE", 0, "A program or library, by path or bare name", 0},
	{"vmlinux", 'k', "FILE", 0, "A kernel image", 0},
	{"module", 'm', "NAME|FILE", 0, "A kernel module", 0},
	{"pid", 'p', "PID", 0, "The program and libraries of a process", 0},
	{"target-ns", KEY_TARGET_NS, "PID", 0, "Look for -x in the root of that process", 0},
	{"t", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0},
	{"source", 's', "DIR", 0, "Look for sources under DIR", 0},
	{"source-map", KEY_SOURCE_MAP, "OLD=NEW", 0, "Sources recorded under OLD are now under NEW",
	 0},
	{"debug-dir", KEY_DEBUG_DIR, "DIR", 0, "Look for debug files under DIR", 0},
	{"sysroot", KEY_SYSROOT, "DIR", 0, "The root of another machine's files", 0},
	{"symfs", 0, NULL, OPTION_ALIAS, NULL, 0},
	{"sy", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0},
	{"sym", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0},
	{0},
};

static const struct argp_option general_options[] = {
	{NULL, 0, NULL, 0, "General:", HELP_GENERAL},
	{"json", KEY_JSON, NULL, 0, "Print JSON Lines", 0},
	{"format", KEY_FORMAT, "FORMAT", 0, "The form of -D, --die, --stack or --oops", 0},
	{"filter", KEY_FILTER, "FILTER", 0, "With -F or -V, keep only the names that pass", 0},
	{"max-probes", KEY_MAX_PROBES, "N", 0, "Refuse a point that has more than N sites", 0},
	{"no-inlines", KEY_NO_INLINES, NULL, 0, "Leave inlined copies out", 0},
	{"branches", KEY_BRANCHES, NULL, 0, "With -L, -P or -V, show branch sites too", 0},
	{"demangle", KEY_DEMANGLE, NULL, 0, "Name functions as the source does (the default)", 0},
	{"no-demangle", KEY_NO_DEMANGLE, NULL, 0, "Name functions as the linker does", 0},
	{"strict", KEY_STRICT, NULL, 0, "Exit with 1 after a warning", 0},
	{"color", KEY_COLOR, "WHEN", 0, "auto (the default), always or never", 0},
	{"jobs", 'j', "N", 0, "Use at most N threads", 0},
	{"no-cache", KEY_NO_CACHE, NULL, 0, "Neither read nor keep inflated debug sections", 0},
	{"verbose", 'v', NULL, 0, "Say which files are used", 0},
	{"quiet", 'q', NULL, 0, "Print no warnings, notes or progress", 0},
	{"version", KEY_VERSION, NULL, 0, "Print the version", -1},
	{NULL, 'h', NULL, OPTION_HIDDEN, NULL, 0},
	{"cache", KEY_PERF_CACHE, NULL, OPTION_HIDDEN, NULL, 0},
	{"bootconfig", KEY_PERF_BOOTCONFIG, NULL, OPTION_HIDDEN, NULL, 0},
	{"b", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0},
	{0},
};

static void exit_on_error(struct dwfind_error *error)
{
	if (error)
		exit(report_error(error));
}

static const char *nonempty(const char *flag, const char *argument)
{
	if (!*argument)
		usage_error("the argument of %s is empty", flag);
	return argument;
}

static void set_once(const char *flag, const char **setting, const char *argument)
{
	if (*setting && strcmp(*setting, argument) != 0)
		usage_error("%s is given twice, as '%s' and as '%s'", flag, *setting, argument);
	*setting = nonempty(flag, argument);
}

static void add_source_map(struct dwfind_context *context, const char *argument)
{
	const char *equals = strchr(argument, '=');
	if (!equals || strcmp(argument, "=") == 0)
		usage_error("--source-map takes OLD=NEW or OLD=, not '%s'", argument);
	char *recorded = allocated(strndup(argument, (size_t)(equals - argument)));
	struct dwfind_error *error = dwfind_context_add_source_map(context, recorded, equals + 1);
	free(recorded);
	exit_on_error(error);
}

static void set_sysroot(struct dwfind_context *context, const char *folder)
{
	struct stat status;
	if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
		usage_error("--sysroot takes a folder, and '%s' is none", folder);
	exit_on_error(dwfind_context_set_sysroot(context, folder));
}

static error_t parse_target_option(int key, char *argument, struct argp_state *state)
{
	struct command *command = state->input;
	struct dwfind_context *context = command->context;
	switch (key) {
	case 'x':
		set_once("-x", &command->exec, argument);
		return 0;
	case 'k':
		set_once("-k", &command->vmlinux, argument);
		return 0;
	case 'm':
		if (command->module && strcmp(command->module, argument) != 0)
			words_add(&command->more_modules, nonempty("-m", argument));
		else
			command->module = nonempty("-m", argument);
		return 0;
	case 'p':
		command->pid = (int)parse_number("-p", argument, 1, INT_MAX);
		return 0;
	case KEY_TARGET_NS:
		command->target_ns = (int)parse_number("--target-ns", argument, 1, INT_MAX);
		return 0;
	case 's':
		exit_on_error(dwfind_context_add_source_dir(context, nonempty("-s", argument)));
		return 0;
	case KEY_SOURCE_MAP:
		add_source_map(context, argument);
		return 0;
	case KEY_DEBUG_DIR:
		exit_on_error(
			dwfind_context_add_debug_dir(context, nonempty("--debug-dir", argument)));
		return 0;
	case KEY_SYSROOT:
		set_sysroot(context, argument);
		return 0;
	case ARGP_KEY_ARG:
		words_add(&command->operands, nonempty("FILE", argument));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static enum color_mode parse_color(const char *argument)
{
	if (strcmp(argument, "always") == 0)
		return COLOR_ALWAYS;
	if (strcmp(argument, "never") == 0)
		return COLOR_NEVER;
	if (strcmp(argument, "auto") != 0)
		usage_error("--color takes auto, always or never, not '%s'", argument);
	return COLOR_AUTO;
}

static error_t parse_general_option(int key, char *argument, struct argp_state *state)
{
	struct command *command = state->input;
	switch (key) {
	case KEY_JSON:
		command->json = true;
		return 0;
	case KEY_FORMAT:
		set_once("--format", &command->format, argument);
		return 0;
	case KEY_FILTER:
		set_once("--filter", &command->filter, argument);
		return 0;
	case KEY_MAX_PROBES:
		command->site_options.max_sites =
			parse_number("--max-probes", argument, 1, INT_MAX);
		return 0;
	case KEY_NO_INLINES:
		command->site_options.no_inlines = true;
		return 0;
	case KEY_BRANCHES:
		command->site_options.flags |= DWFIND_SITES_WITH_BRANCHES;
		return 0;
	case KEY_DEMANGLE:
	case KEY_NO_DEMANGLE:
		dwfind_context_set_demangle(command->context, key == KEY_DEMANGLE);
		return 0;
	case KEY_STRICT:
		command->strict = true;
		return 0;
	case KEY_COLOR:
		command->color = parse_color(argument);
		return 0;
	case 'j':
		dwfind_context_set_jobs(command->context,
					(unsigned)parse_number("-j", argument, 1, INT_MAX));
		return 0;
	case KEY_NO_CACHE:
		dwfind_context_set_cache(command->context, false);
		return 0;
	case 'v':
	case 'q':
		command->verbosity = key == 'v' ? VERBOSITY_DETAILED : VERBOSITY_QUIET;
		return 0;
	case KEY_VERSION:
		print_line("dwfind %s", dwfind_version());
		exit(EXIT_ANSWERED);
	case 'h':
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
		return 0;
	case KEY_PERF_CACHE:
		usage_error("perf's --cache is not supported: dwfind keeps no store of probes. "
			    "Save the output of -D instead");
	case KEY_PERF_BOOTCONFIG:
		usage_error("perf's --bootconfig is not supported. -D prints lines for tracefs");
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp target_options_argp = {.options = target_options, .parser = parse_target_option};
const struct argp general_options_argp = {.options = general_options,
					  .parser = parse_general_option};
