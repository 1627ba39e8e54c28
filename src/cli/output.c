#include "output.h"

#include "escape.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	ANSWER_BUFFER_SIZE = 64 * 1024,
	BRIEF_TEXT_SIZE = 256,
	CONTINUATION_INDENT = 2,
	LINE_BUFFER_SIZE = 1024,
	PROGRESS_BAR_WIDTH = 20,
	PROGRESS_TASK_WIDTH = 44, /* With the bar, this fits in 80 columns. */
};

static const char *const style_codes[] = {
	[STYLE_HEADING] = "1",	  [STYLE_FAINT] = "2",	  [STYLE_NUMBER] = "33",
	[STYLE_NAME] = "32",	  [STYLE_PATH] = "35",	  [STYLE_NOTE] = "1;36",
	[STYLE_WARNING] = "1;33", [STYLE_ERROR] = "1;31",
};

static struct {
	enum verbosity verbosity;
	bool colors_answers;
	bool colors_messages;
	bool has_warned;
	bool shows_progress; /* A bar stands on the last line. */
	int write_errno;
	FILE *capture;
	char *captured;
	size_t captured_size;
	char line[LINE_BUFFER_SIZE]; /* Parts of a line wait here, to be escaped in one go. */
	size_t line_length;
} output;

static FILE *write_waiting_parts(void)
{
	FILE *stream = output.capture ? output.capture : stdout;
	if (output.line_length > 0)
		write_escaped(stream, NOTATION_BYTES, output.line, output.line_length);
	output.line_length = 0;
	return stream;
}

static FILE *answers(void)
{
	stop_if_memory_ran_out();
	return write_waiting_parts();
}

static void write_styled(FILE *stream, enum style style, const char *text, size_t length)
{
	bool colored = style != STYLE_PLAIN && length > 0 &&
		       (stream == stderr ? output.colors_messages : output.colors_answers);
	if (colored)
		fprintf(stream, "\033[%sm", style_codes[style]);
	write_escaped(stream, NOTATION_BYTES, text, length);
	if (colored)
		fputs("\033[0m", stream);
}

/* Indenting the later lines keeps a name that holds a newline from posing as a new item. */
static void write_lines(FILE *stream, unsigned indent, const char *text)
{
	for (;;) {
		size_t length = strcspn(text, "\n");
		write_escaped(stream, NOTATION_BYTES, text, length);
		fputc('\n', stream);
		if (!text[length])
			return;
		text += length + 1;
		fprintf(stream, "%*s", (int)indent, "");
	}
}

static void clear_progress(void)
{
	if (output.shows_progress)
		fputs("\r\033[K", stderr);
	output.shows_progress = false;
}

static bool answers_are_lost(void)
{
	if (!output.write_errno && ferror_unlocked(stdout))
		output.write_errno = errno ? errno : EIO;
	return output.write_errno != 0;
}

static void flush_answers(void)
{
	write_waiting_parts();
	fflush(stdout);
	answers_are_lost();
}

static void write_message(enum style style, const char *label, const char *text)
{
	clear_progress();
	flush_answers(); /* Keeps the order where both streams go to one place. */
	fputs("dwfind: ", stderr);
	write_styled(stderr, style, label, strlen(label));
	write_lines(stderr, CONTINUATION_INDENT, text);
}

static void finish_output(void)
{
	clear_progress();
	flush_answers();
	if (output.write_errno && output.write_errno != EPIPE) {
		fprintf(stderr, "dwfind: error: cannot write the answer: %s\n",
			strerror(output.write_errno));
		_exit(EXIT_BAD_INPUT);
	}
}

/* A reader that has left wants no more; finish_output() reports any other cause. */
static void stop_if_answers_are_lost(void)
{
	if (answers_are_lost())
		exit(EXIT_ANSWERED);
}

static void show_message(void *data, const struct dwfind_message *message)
{
	(void)data;
	output.has_warned |= message->level == DWFIND_MESSAGE_WARNING;
	if (output.verbosity == VERBOSITY_QUIET)
		return;
	AUTO_FREE char *text = with_remedies(message->text, "\n", message->remedies);
	if (message->level == DWFIND_MESSAGE_WARNING)
		write_message(STYLE_WARNING, "warning: ", text);
	else if (message->level == DWFIND_MESSAGE_NOTE)
		write_message(STYLE_NOTE, "note: ", text);
	else if (output.verbosity == VERBOSITY_DETAILED)
		write_message(STYLE_PLAIN, "", text);
}

static void show_progress(void *data, const char *task, uint64_t done, uint64_t total)
{
	(void)data;
	clear_progress();
	if (task) {
		write_escaped(stderr, NOTATION_BYTES, task, strnlen(task, PROGRESS_TASK_WIDTH));
		output.shows_progress = true;
	}
	if (task && total) {
		double share = done < total ? (double)done / (double)total : 1;
		fputs(" [", stderr);
		for (int cell = 0; cell < PROGRESS_BAR_WIDTH; cell++)
			fputc(cell < (int)(share * PROGRESS_BAR_WIDTH) ? '#' : ' ', stderr);
		fprintf(stderr, "] %3.0f%%", 100 * share);
	} else if (task && done) {
		fprintf(stderr, " %" PRIu64, done);
	}
	fflush(stderr);
}

static bool is_capable_terminal(int descriptor)
{
	const char *terminal = getenv("TERM");
	return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool wants_color(enum color_mode mode, int descriptor)
{
	if (mode != COLOR_AUTO)
		return mode == COLOR_ALWAYS;
	const char *no_color = getenv("NO_COLOR");
	return is_capable_terminal(descriptor) && !(no_color && *no_color);
}

void output_start(void)
{
	/* A write that fails must not kill the program in the middle of a change. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	static char buffer[ANSWER_BUFFER_SIZE];
	setvbuf(stdout, buffer, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, sizeof(buffer));
	setvbuf(stderr, NULL, _IOLBF, 0);
	atexit(finish_output);
}

void output_configure(struct dwfind_context *context, enum color_mode color,
		      enum verbosity verbosity)
{
	output.verbosity = verbosity;
	output.colors_answers = wants_color(color, STDOUT_FILENO);
	output.colors_messages = wants_color(color, STDERR_FILENO);
	dwfind_context_on_full_message(context, show_message, NULL);
	if (verbosity != VERBOSITY_QUIET && is_capable_terminal(STDERR_FILENO))
		dwfind_context_on_progress(context, show_progress, NULL);
}

bool output_has_warned(void)
{
	return output.has_warned;
}

void exit_out_of_memory(void)
{
	output.line_length = 0;
	write_message(STYLE_ERROR, "error: ", "out of memory");
	exit(EXIT_BAD_INPUT);
}

PRINTF_LIKE(2, 0) static bool fits(char *brief, const char *format, va_list arguments)
{
	va_list copy;
	va_copy(copy, arguments);
	int length = vsnprintf(brief, BRIEF_TEXT_SIZE, format, copy);
	va_end(copy);
	return length >= 0 && length < BRIEF_TEXT_SIZE;
}

void print_part(enum style style, const char *text, size_t length)
{
	clear_progress();
	if ((style != STYLE_PLAIN && output.colors_answers) ||
	    length > sizeof(output.line) - output.line_length) {
		write_styled(answers(), style, text, length);
		return;
	}
	memcpy(output.line + output.line_length, text, length);
	output.line_length += length;
}

static inline void print_digits(enum style style, char sign, uint64_t number, unsigned base)
{
	char text[sizeof("+18446744073709551615")];
	char *end = text + sizeof(text), *start = end;
	do
		*--start = "0123456789abcdef"[number % base];
	while (number /= base);
	if (base == 16) {
		*--start = 'x';
		*--start = '0';
	}
	if (sign)
		*--start = sign;
	print_part(style, start, (size_t)(end - start));
}

void print_decimal(char sign, uint64_t number)
{
	print_digits(STYLE_PLAIN, sign, number, 10);
}

void print_hex(enum style style, char sign, uint64_t number)
{
	print_digits(style, sign, number, 16);
}

PRINTF_LIKE(2, 0)
static void print_formatted(enum style style, const char *format, va_list arguments)
{
	/* Most calls have nothing to format. */
	char *made = NULL;
	char brief[BRIEF_TEXT_SIZE];
	const char *text = format;
	if (strcmp(format, "%s") == 0)
		text = va_arg(arguments, const char *);
	else if (strchr(format, '%'))
		text = fits(brief, format, arguments) ? brief
						      : (made = new_text_from(format, arguments));
	print_string(style, text);
	free(made);
}

void print(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	print_formatted(STYLE_PLAIN, format, arguments);
	va_end(arguments);
}

void print_styled(enum style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	print_formatted(style, format, arguments);
	va_end(arguments);
}

void print_line(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	print_formatted(STYLE_PLAIN, format, arguments);
	va_end(arguments);
	print_newline();
}

void print_newline(void)
{
	putc_unlocked('\n', answers());
	stop_if_answers_are_lost();
}

void print_paragraph(unsigned indent, const char *text)
{
	print("%*s", (int)indent, "");
	write_lines(answers(), indent, text);
	stop_if_answers_are_lost();
}

void print_source(enum style style, const char *text, size_t length)
{
	bool ends_with_return = length > 0 && text[length - 1] == '\r';
	write_styled(answers(), style, text, length - ends_with_return);
	if (ends_with_return)
		fputc('\r', answers());
}

void print_json(const char *text)
{
	clear_progress();
	write_escaped(answers(), NOTATION_JSON, text, strlen(text));
}

void capture_start(void)
{
	write_waiting_parts();
	output.capture = allocated(open_memstream(&output.captured, &output.captured_size));
}

char *capture_finish(void)
{
	if (ferror(answers()) || fclose(output.capture) != 0)
		exit_out_of_memory();
	output.capture = NULL;
	return allocated(output.captured);
}

void print_verbatim(const char *text, size_t length)
{
	clear_progress();
	fwrite_unlocked(text, 1, length, answers());
	stop_if_answers_are_lost();
}

void print_flush(void)
{
	flush_answers();
	stop_if_answers_are_lost();
}

void report(enum dwfind_message_level level, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = new_text_from(format, arguments);
	va_end(arguments);
	show_message(NULL, &(struct dwfind_message){.level = level, .text = text});
	free(text);
}

enum exit_status report_failure(enum exit_status status, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = new_text_from(format, arguments);
	va_end(arguments);
	stop_if_memory_ran_out();
	write_message(STYLE_ERROR, "error: ", text);
	free(text);
	return status;
}

enum exit_status report_error(struct dwfind_error *error)
{
	if (!error)
		return EXIT_ANSWERED;
	stop_if_memory_ran_out();
	enum dwfind_error_code code = dwfind_error_code(error);
	AUTO_FREE char *text = describe_error(error);
	write_message(STYLE_ERROR, "error: ", text);
	dwfind_error_free(error);
	bool has_no_answer = code == DWFIND_ERROR_NOT_FOUND || code == DWFIND_ERROR_REFUSED ||
			     code == DWFIND_ERROR_MISSING_FILE;
	return has_no_answer ? EXIT_NO_ANSWER : EXIT_BAD_INPUT;
}
