/* --stack: the call stacks in a core file, a perf recording or a running process. */
#include "command.h"
#include "stack_output.h"

#include <byteswap.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	KEY_STACK = FIRST_LONG_KEY,
	KEY_FULL,
};

static const char *const formats[] = {"text", "folded", NULL};

static bool is_folded(const struct command *command)
{
	return command->format && strcmp(command->format, "folded") == 0;
}

static struct dwfind_error *print_stacks(const struct command *command,
					 struct dwfind_stack_reader *reader,
					 struct folded_stacks *folded)
{
	struct stack_printer printer = {.values_from = command->full ? reader : NULL,
					.explains_signal = command->full || isatty(STDOUT_FILENO)};
	struct dwfind_error *error = NULL;
	const struct dwfind_sample *sample;
	while (!error && !(error = dwfind_stack_reader_next(reader, &sample)) && sample) {
		if (command->json)
			error = print_stack_json(&printer, sample);
		else if (is_folded(command))
			folded_add(folded, sample);
		else
			error = print_stack_text(&printer, sample);
	}
	frame_cache_release(&printer.cache);
	return error;
}

static enum exit_status read_input(const struct command *command, int fd, const char *name,
				   struct folded_stacks *folded)
{
	struct dwfind_stack_options options = {
		.size = sizeof(options),
		.program = command->operands.count ? command->operands.items[0] : command->exec,
		.kernel = command->vmlinux,
		.no_inlines = command->site_options.no_inlines,
	};
	if (!command->pid && isatty(fd))
		return report_failure(EXIT_BAD_INPUT,
				      "%s is a terminal; pipe in `perf record -o -`", name);
	struct dwfind_stack_reader *reader;
	struct dwfind_error *error =
		command->pid
			? dwfind_stack_reader_open_process(command->context, command->pid, &options,
							   &reader)
			: dwfind_stack_reader_open(command->context, fd, name, &options, &reader);
	if (!error) {
		error = print_stacks(command, reader, folded);
		dwfind_stack_reader_close(reader);
	}
	return report_error(error);
}

static enum exit_status read_path(const struct command *command, const char *path,
				  struct folded_stacks *folded)
{
	if (strcmp(path, "-") == 0)
		return read_input(command, STDIN_FILENO, "standard input", folded);
	/* A FIFO with no writer then reads as empty, where it would block. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return report_failure(EXIT_BAD_INPUT, "cannot open %s: %m", path);
	struct stat file;
	enum exit_status status;
	if (fstat(fd, &file) == 0 &&
	    (S_ISREG(file.st_mode) || S_ISFIFO(file.st_mode) || S_ISDIR(file.st_mode)) &&
	    fcntl(fd, F_SETFL, 0) == 0)
		status = read_input(command, fd, path, folded);
	else
		status = report_failure(EXIT_BAD_INPUT, "%s is neither a file, a folder nor a pipe",
					path);
	close(fd);
	return status;
}

static bool is_core(const char *path)
{
	Elf32_Ehdr header;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return false;
	bool is_read = pread(fd, &header, sizeof(header), 0) == sizeof(header);
	close(fd);
	return is_read && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
	       (header.e_type == ET_CORE || bswap_16(header.e_type) == ET_CORE);
}

/* gdb takes the program first, and then its core. */
static void take_core_first(struct command *command)
{
	if (command->queries.count != 1 || command->operands.count != 1 ||
	    !is_core(command->operands.items[0]))
		return;
	const char *core = command->operands.items[0];
	command->operands.items[0] = command->queries.items[0];
	command->queries.items[0] = core;
}

static enum exit_status run_stack(struct command *command)
{
	if (command->module || command->target_ns)
		usage_error("--stack finds its own files; it takes -x, -k and --sysroot");
	if (command->pid && (command->queries.count || command->operands.count || command->exec ||
			     command->vmlinux))
		usage_error("--stack with -p reads that process, and takes no file");
	/* As in `--stack --json core`. */
	if (!command->queries.count && command->operands.count) {
		words_add(&command->queries, command->operands.items[0]);
		memmove(command->operands.items, command->operands.items + 1,
			--command->operands.count * sizeof(const char *));
	}
	if (!command->pid && !command->queries.count)
		usage_error("--stack takes a core, a perf recording, or -p PID");
	if (command->operands.count + (command->exec != NULL) > 1)
		usage_error("--stack takes one program");
	take_core_first(command);

	struct folded_stacks folded = {0};
	enum exit_status status =
		command->pid ? read_input(command, -1, NULL, &folded) : EXIT_ANSWERED;
	for (size_t i = 0; i < command->queries.count; i++)
		status = worse_status(status,
				      read_path(command, command->queries.items[i], &folded));
	folded_finish(&folded);
	return status;
}

/* "-" is no option, nor is the name of a file. */
static const char *optional_file(struct argp_state *state)
{
	const char *word = state->next < state->argc ? state->argv[state->next] : "";
	if (strcmp(word, "-") == 0 || access(word, F_OK) == 0)
		return state->argv[state->next++];
	return optional_word(state);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct command *command = state->input;
	if (key == KEY_FULL) {
		command->full = true;
		return 0;
	}
	if (key == ARGP_KEY_END && command->full &&
	    (command->run != run_stack || is_folded(command)))
		usage_error("--full goes with --stack, in text or JSON");
	if (key != KEY_STACK)
		return ARGP_ERR_UNKNOWN;
	command_choose(state, "--stack", run_stack, argument ? argument : optional_file(state));
	command->formats = formats;
	return 0;
}

static const struct argp_option stack_options[] = {
	{"stack", KEY_STACK, "FILE", OPTION_ARG_OPTIONAL,
	 "Print the stacks in a core, a recording or -p", HELP_STACK},
	{"full", KEY_FULL, NULL, 0, "With --stack: each frame's arguments and locals", HELP_STACK},
	{0},
};

const struct argp stack_argp = {.options = stack_options, .parser = parse_option};
