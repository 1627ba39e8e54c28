/* The parsed command line, and what each family of actions gets from it. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "output.h"

#include <argp.h>
#include <dwfind/sites.h>
#include <limits.h>

/* Where the options stand in --help. */
enum help_group {
	HELP_FIND = 1,
	HELP_PROBE,
	HELP_TRACE,
	HELP_DIAGNOSE,
	HELP_ADDRESS,
	HELP_STACK,
	HELP_TARGET,
	HELP_GENERAL,
};

/* The first key for an option with no letter. argp keeps the keys of its children apart. */
enum {
	FIRST_LONG_KEY = UCHAR_MAX + 1,
};

struct words {
	const char **items;
	size_t count;
};

struct command;

/* Prints its answers and its errors itself. */
typedef enum exit_status action_runner(struct command *command);

struct command {
	action_runner *run;
	const char *action;    /* The flag that chose it, such as "-L". */
	struct words queries;  /* The arguments of that flag, in order. */
	struct words operands; /* The files that follow no flag. */

	/* As typed; NULL or 0 where absent. */
	const char *exec;
	const char *vmlinux;
	const char *module;
	struct words more_modules; /* After the first. */
	int pid;
	int target_ns;
	const char *format;
	const char *filter;

	/* Set with the action. Where it takes no --format or --filter, giving one is an error. */
	const char *const *formats; /* Ended by NULL. */
	bool takes_filter;
	bool takes_modules;

	bool json;
	bool strict;
	bool dry_run;
	bool full;
	enum color_mode color;
	enum verbosity verbosity;
	struct dwfind_site_options site_options;
	struct dwfind_context *context;
};

/*
 * A family of actions is a child argp whose input is the command. It calls this for a flag that
 * chooses an action; `query` may be NULL. A second, different action is a usage error.
 */
void command_choose(struct argp_state *state, const char *flag, action_runner *run,
		    const char *query);

/* Takes the next word of the command line, unless it is an option. Else NULL. */
const char *optional_word(struct argp_state *state);
void words_add(struct words *words, const char *word);

/* Ends the program with EXIT_BAD_INPUT. Unlike argp_error(), it escapes what it quotes. */
PRINTF_LIKE(1, 2) _Noreturn void usage_error(const char *format, ...);
/* The argument of `flag` as a decimal number from `least` to `most`; else a usage error. */
uint64_t parse_number(const char *flag, const char *text, uint64_t least, uint64_t most);

/* Refuses options that contradict each other or the action. */
void command_validate(const struct command *command);

/* Whether -x, -k, -m or -p is given. */
bool command_has_target_option(const struct command *command);

/* The target that the options or the operand name, else the running kernel. Close it. */
struct dwfind_error *command_open_target(const struct command *command,
					 struct dwfind_target **target);

/* Opens the target, and runs `answer` for each query. Gives the worst status. */
typedef struct dwfind_error *query_answerer(const struct command *command,
					    struct dwfind_target *target, const char *query);
enum exit_status command_answer_each(const struct command *command, query_answerer *answer);

#endif
