/* Text from an input, written so that a terminal shows it and does not obey it. */
#ifndef CLI_ESCAPE_H
#define CLI_ESCAPE_H

#include <stdio.h>

/* How an unsafe character is spelt out. */
enum notation {
	NOTATION_BYTES,
	NOTATION_JSON,
};

void write_escaped(FILE *stream, enum notation notation, const char *text, size_t length);

#endif
