/*
 * A line of a log, as it was before a terminal or a logger had it. Colour codes are dropped. Where
 * a logger spelt out the line breaks of a message, as syslog's "#012" does, it has several records.
 */
#ifndef ADDRESS_LOGS_LOG_LINE_H
#define ADDRESS_LOGS_LOG_LINE_H

#include "base/arena.h"

#include <dwfind/address.h>
#include <string.h>

struct log_line {
	char *text; /* Each record ends with a NUL. */
	size_t length;
	size_t *origins; /* For each byte, its place in the line as it was given. */
};

#define AUTO_LOG_LINE CLEANUP(log_line_release)
#define LOG_LINE_FOREACH(record, line)                                                             \
	for (const char *record = (line)->text; record < (line)->text + (line)->length;            \
	     record += strlen(record) + 1)

MUST_USE struct dwfind_error *log_line_read(const char *given, struct log_line *line);
void log_line_release(struct log_line *line);

/* Starts the answer for a part of `line->text`, which is not empty. */
MUST_USE struct dwfind_error *log_line_query(const struct log_line *line, const char *start,
					     const char *end, struct arena *arena,
					     struct dwfind_address *answer);

/* These give where they end, or NULL, and take a NULL `text`. */
const char *skip_text(const char *text, const char *wanted);
/* `lead`, and then hex digits. `number` may be NULL; otherwise they must fit it. */
const char *skip_hex(const char *text, const char *lead, uint64_t *number);

#endif
