/* --trace: running probes until a command ends or a signal comes. */
#include "command.h"
#include "events.h"
#include "trace_output.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	KEY_TRACE = FIRST_LONG_KEY,
	KEY_COUNT,
	KEY_PATH,
};

enum {
	IDLE_MILLISECONDS = 200, /* How soon a closed pipe is noticed where nothing is written. */
	STUCK_WRITE_SECONDS = 2,
	SIGNAL_STATUS_BASE = 128,
};

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

static struct dwfind_trace_options trace_options = DWFIND_TRACE_OPTIONS;
static struct words program;
static int first_program_word;

/* For signal handlers, and for exit(), by which a failed write ends the program. */
static struct dwfind_trace *volatile running;
static volatile sig_atomic_t ending_signal;
static volatile sig_atomic_t is_from_terminal; /* Which has sent it to the command too. */

static void on_ending_signal(int number, siginfo_t *details, void *context)
{
	(void)context;
	ending_signal = number;
	is_from_terminal = details->si_code == SI_KERNEL;
	dwfind_trace_stop(running);
	alarm(STUCK_WRITE_SECONDS);
}

/* It only breaks off a write to a reader that has stopped reading. */
static void on_alarm(int number)
{
	(void)number;
	alarm(STUCK_WRITE_SECONDS);
}

/* nohup is obeyed. A script's jobs ignore SIGINT too, but there it is sent on purpose. */
static void handle_signals(const struct sigaction *action)
{
	for (size_t i = 0; i < sizeof(ending_signals) / sizeof(*ending_signals); i++) {
		struct sigaction before;
		if (sigaction(ending_signals[i], NULL, &before) == 0 &&
		    (before.sa_handler != SIG_IGN || ending_signals[i] != SIGHUP))
			sigaction(ending_signals[i], action, NULL);
	}
}

static enum exit_status remove_probes(void)
{
	struct dwfind_trace *trace = running;
	if (!trace)
		return EXIT_ANSWERED;
	struct dwfind_error *error = dwfind_trace_remove(trace);
	handle_signals(&(struct sigaction){.sa_handler = SIG_DFL});
	alarm(0);
	running = NULL;
	pid_t command = dwfind_trace_totals(trace)->command;
	if (command && !is_from_terminal)
		kill(command, ending_signal ?: SIGTERM);
	return report_error(error);
}

static void remove_probes_at_exit(void)
{
	remove_probes();
}

static bool reader_has_left(void)
{
	struct pollfd output = {.fd = STDOUT_FILENO};
	return poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP);
}

static struct dwfind_error *print_hits(const struct command *command, struct dwfind_trace *trace)
{
	struct dwfind_error *error = NULL;
	for (bool is_last = false; !error && !is_last;) {
		error = dwfind_trace_wait(trace, IDLE_MILLISECONDS, &is_last);
		const struct dwfind_hit *hit;
		while (!error && !(error = dwfind_trace_next(trace, &hit)) && hit)
			print_hit(command, hit);
		print_flush();
		if (!is_last && reader_has_left())
			exit(EXIT_ANSWERED);
	}
	return error;
}

static void report_losses(const struct dwfind_trace_totals *totals)
{
	if (totals->lost)
		report(DWFIND_MESSAGE_WARNING,
		       "%" PRIu64 " events were lost: they came faster than they were read\n"
		       "A condition on a number, -p or a command leaves fewer.",
		       totals->lost);
	if (totals->missed)
		report(DWFIND_MESSAGE_WARNING,
		       "the kernel missed %" PRIu64 " hits, counting those of all processes: "
		       "they came inside another probe, or with too many calls open",
		       totals->missed);
	if (totals->undecided)
		report(DWFIND_MESSAGE_WARNING,
		       "hits left out since a value that their condition needs is missing, or "
		       "cannot be compared: %" PRIu64,
		       totals->undecided);
}

/* As a shell gives it. */
static int command_status(const struct dwfind_trace_totals *totals)
{
	int status = totals->status;
	if (totals->command)
		TEMP_FAILURE_RETRY(waitpid(totals->command, &status, 0));
	return WIFSIGNALED(status) ? SIGNAL_STATUS_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

/* With -p alone, the second is the kernel, once a name is not found in the first. */
struct targets {
	struct dwfind_target *first, *second;
};

static struct dwfind_error *open_target(const struct command *command,
					struct dwfind_target **target)
{
	struct command chosen = *command;
	if (command->vmlinux || command->module)
		chosen.pid = 0;
	return command_open_target(&chosen, target);
}

static bool is_target_chosen(const struct command *command)
{
	return command->exec || command->vmlinux || command->module || command->operands.count;
}

/* It is easy to take the command for the target. `trace` is NULL where none could be opened. */
static enum exit_status report_unplanned(const struct command *command,
					 const struct dwfind_trace *trace,
					 struct dwfind_error *error)
{
	enum exit_status status = report_error(error);
	if (program.count && !is_target_chosen(command) &&
	    (!trace || dwfind_trace_lacks_point(trace)))
		report(DWFIND_MESSAGE_NOTE,
		       "the target is the kernel; for a function of the command, add -x %s",
		       program.items[0]);
	return status;
}

static struct dwfind_error *add_probe(const struct command *command, struct dwfind_trace *trace,
				      struct targets *targets, const char *probe)
{
	const char *const *all = command->queries.items;
	struct dwfind_error *error =
		dwfind_trace_add(trace, targets->first, probe, all, &command->site_options);
	if (!error || !command->pid || is_target_chosen(command) ||
	    !dwfind_trace_lacks_point(trace))
		return error;
	struct dwfind_error *second =
		targets->second
			? NULL
			: dwfind_target_open_kernel(command->context, NULL, &targets->second);
	second = second
			 ?: dwfind_trace_add(trace, targets->second, probe, all,
					     &command->site_options);
	if (second)
		report_error(error);
	else
		dwfind_error_free(error);
	return second;
}

static int run_probes(const struct command *command, struct dwfind_trace *trace)
{
	running = trace;
	atexit(remove_probes_at_exit);
	signal(SIGCHLD, SIG_DFL);
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
	handle_signals(&(struct sigaction){.sa_sigaction = on_ending_signal,
					   .sa_flags = SA_SIGINFO | SA_RESTART});
	struct dwfind_error *error = dwfind_trace_start(trace);
	if (!error && !program.count && isatty(STDERR_FILENO))
		report(DWFIND_MESSAGE_NOTE, "tracing; Ctrl-C ends it");
	else if (!error)
		report(DWFIND_MESSAGE_DETAIL, "the probes are armed");
	const struct dwfind_trace_totals *totals = dwfind_trace_totals(trace);
	bool lacks_command = program.count && !totals->command;
	error = error ?: print_hits(command, trace);
	enum exit_status status = remove_probes();
	if (error)
		return report_error(error);

	if (lacks_command)
		return SIGNAL_STATUS_BASE + ending_signal;
	if (trace_options.mode == DWFIND_TRACE_COUNTS)
		print_counts(command, totals->counts);
	report_losses(totals);
	print_flush();
	return command_status(totals) ?: (int)status;
}

static enum exit_status run_trace(struct command *command)
{
	if (program.count && command->pid)
		usage_error("--trace takes -p or a command, but not both");
	trace_options.pid = command->pid;
	trace_options.flags = command->json ? DWFIND_TRACE_OUTPUT_TO_ERROR : 0;
	if (program.count) {
		words_add(&program, NULL);
		trace_options.command = program.items;
	}
	words_add(&command->queries, NULL);

	struct targets targets = {0};
	struct dwfind_trace *trace = NULL;
	struct dwfind_error *error =
		open_target(command, &targets.first)
			?: dwfind_trace_new(command->context, &trace_options, &trace);
	for (const char **probe = command->queries.items; !error && *probe; probe++)
		error = add_probe(command, trace, &targets, *probe);
	struct dwfind_events *events = NULL;
	if (!error && command->dry_run)
		error = dwfind_trace_events(trace, &events);
	int status = error    ? (int)report_unplanned(command, trace, error)
		     : events ? (int)print_events(command, "add", "Would add:", events)
			      : run_probes(command, trace);
	dwfind_trace_close(trace);
	dwfind_target_close(targets.second);
	dwfind_target_close(targets.first);
	free(program.items);
	return (enum exit_status)status;
}

/* argp moves the operands to the end, and there those after "--" are still the last. */
static int index_after_dashes(const struct argp_state *state)
{
	int index = 1;
	while (index < state->argc && strcmp(state->argv[index], "--") != 0)
		index++;
	return index + 1;
}

static void choose_mode(enum dwfind_trace_mode mode)
{
	if (trace_options.mode != DWFIND_TRACE_HITS && trace_options.mode != mode)
		usage_error("--trace takes --count or --path, but not both");
	trace_options.mode = mode;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	const struct command *command = state->input;
	switch (key) {
	case ARGP_KEY_INIT:
		first_program_word = index_after_dashes(state);
		return 0;
	case KEY_TRACE:
		command_choose(state, "--trace", run_trace, argument);
		return 0;
	case KEY_COUNT:
		choose_mode(DWFIND_TRACE_COUNTS);
		return 0;
	case KEY_PATH:
		choose_mode(DWFIND_TRACE_PATHS);
		return 0;
	case ARGP_KEY_ARG:
		if (command->run != run_trace || state->next <= first_program_word)
			return ARGP_ERR_UNKNOWN;
		words_add(&program, argument);
		return 0;
	case ARGP_KEY_END:
		if (trace_options.mode != DWFIND_TRACE_HITS && command->run != run_trace)
			usage_error("%s goes with --trace",
				    trace_options.mode == DWFIND_TRACE_COUNTS ? "--count"
									      : "--path");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{NULL, 0, NULL, 0,
	 "Trace (a COMMAND after --, the process of -p, or everything):", HELP_TRACE},
	{"trace", KEY_TRACE, "PROBE", 0, "Run the probe, and show its hits", 0},
	{"count", KEY_COUNT, NULL, 0, "With --trace, only count the hits", 0},
	{"path", KEY_PATH, NULL, 0, "With --trace, show the way that each call took", 0},
	{0},
};

const struct argp trace_argp = {.options = options, .parser = parse_option};
