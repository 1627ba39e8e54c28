/* The parsed command line, and what each family of actions gets from it. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <argp.h>
#include <dwfind/sites.h>

enum exit_status {
	EXIT_ANSWERED = 0,
	EXIT_NO_ANSWER = 1,
	EXIT_BAD_INPUT = 2,
};

/* Where the options stand in --help. */
enum help_group {
	HELP_FIND = 1,
	HELP_PROBE,
	HELP_DIAGNOSE,
	HELP_ADDRESS,
	HELP_STACK,
	HELP_TARGET,
	HELP_GENERAL,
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
	int pid;
	int target_ns;
	const char *format;
	const char *filter;

	bool json;
	struct dwfind_site_options site_options;
	struct dwfind_context *context;
};

/*
 * A family of actions is a child argp whose input is the command. It calls this for a flag that
 * chooses an action; `query` may be NULL. A second, different action is a usage error.
 */
void command_choose(struct argp_state *state, const char *flag, action_runner *run,
		    const char *query);

/* The target that the options or the operand name, else the running kernel. The caller closes it.
 */
struct dwfind_error *command_open_target(const struct command *command,
					 struct dwfind_target **target);

/* Opens the target, and runs `answer` for each query. Gives the worst status. */
typedef struct dwfind_error *query_answerer(const struct command *command,
					    struct dwfind_target *target, const char *query);
enum exit_status command_answer_each(const struct command *command, query_answerer *answer);

#endif
