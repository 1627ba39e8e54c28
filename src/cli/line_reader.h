/* Lines of input, taken as many at a time as have arrived. */
#ifndef CLI_LINE_READER_H
#define CLI_LINE_READER_H

#include "command.h"

/* The lines have no newline, and last for the call. Gives false to stop reading. */
typedef bool lines_handler(void *data, char **lines, size_t count);

/*
 * Reads a file, or standard input for "-", to its end. Answers are flushed before each wait for
 * more, so that the writer can be a coprocess. A NUL byte is handed on as the text \x00. What is
 * no plain text is refused by name.
 */
enum exit_status read_lines(const char *path, lines_handler *handle, void *data);

#endif
