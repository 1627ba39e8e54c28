/*
 * All that reaches the user. Names, paths and source lines come from the input, so control
 * characters are shown as \xNN. Where standard output fails, the program ends there: quietly for
 * a closed pipe, and otherwise with a message and EXIT_BAD_INPUT.
 */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "allocation.h"
#include "remedy.h"

#include <dwfind/context.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum exit_status {
	EXIT_ANSWERED = 0,
	EXIT_NO_ANSWER = 1,
	EXIT_BAD_INPUT = 2,
};

enum color_mode {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

enum verbosity {
	VERBOSITY_QUIET = -1, /* Errors only. */
	VERBOSITY_NORMAL,
	VERBOSITY_DETAILED,
};

enum style {
	STYLE_PLAIN,
	STYLE_HEADING,
	STYLE_FAINT,
	STYLE_NUMBER, /* An address, or the number of a line. */
	STYLE_NAME,
	STYLE_PATH,
	STYLE_NOTE,
	STYLE_WARNING,
	STYLE_ERROR,
};

/* Call before anything is printed. Standard output is flushed and checked at exit. */
void output_start(void);
/* Also routes the context's messages and progress to standard error. */
void output_configure(struct dwfind_context *context, enum color_mode color,
		      enum verbosity verbosity);
bool output_has_warned(void);

/* Part of a line of the answer. A newline is escaped like any other control character. */
PRINTF_LIKE(1, 2) void print(const char *format, ...);
PRINTF_LIKE(2, 3) void print_styled(enum style style, const char *format, ...);
/* The same, and then the end of the line. */
PRINTF_LIKE(1, 2) void print_line(const char *format, ...);
void print_newline(void);
/* Parts of a line with no format to parse, for a batch that prints millions. A `sign` may be 0. */
void print_part(enum style style, const char *text, size_t length);
void print_decimal(char sign, uint64_t number);
void print_hex(enum style style, char sign, uint64_t number);
/* Prose of one or more lines, each put after `indent` spaces. */
void print_paragraph(unsigned indent, const char *text);
/* Source text, which may hold any byte. It keeps its tabs, and a final carriage return. */
void print_source(enum style style, const char *text, size_t length);
/* JSON text, whose strings may still hold controls that JSON allows and a terminal obeys. */
void print_json(const char *text);
/* For an action that answers as it reads. */
void print_flush(void);

/* Between these, answers go to memory, to be printed many times. The caller frees the result. */
void capture_start(void);
char *capture_finish(void);
/* Captured text, or the program's own. Nothing is escaped. */
void print_verbatim(const char *text, size_t length);

/* Messages, on standard error. Warnings count for --strict, also where -q hides them. */
PRINTF_LIKE(2, 3) void report(enum dwfind_message_level level, const char *format, ...);
/* Gives `status` back. */
PRINTF_LIKE(2, 3) enum exit_status report_failure(enum exit_status status, const char *format, ...);
/* Prints and frees the error, and gives its exit status. NULL gives EXIT_ANSWERED. */
enum exit_status report_error(struct dwfind_error *error);

_Noreturn void exit_out_of_memory(void);

static inline void print_string(enum style style, const char *text)
{
	print_part(style, text, strlen(text));
}

static inline enum exit_status worse_status(enum exit_status a, enum exit_status b)
{
	return a > b ? a : b;
}

#endif
