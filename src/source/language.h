/* The little that is needed of each source language: what is code, and what is a word. */
#ifndef SOURCE_LANGUAGE_H
#define SOURCE_LANGUAGE_H

#include "base/text.h"

#define BLANKS " \t\f\v"

enum source_language {
	LANGUAGE_C, /* Also C++, and whatever has an unknown ending. */
	LANGUAGE_RUST,
	LANGUAGE_GO,
	LANGUAGE_BRACELESS, /* Assembly, Fortran and the like. */
};

/* Whether sources are known to end so, after a dot, and in which language. */
bool language_of_ending(const char *ending, size_t length, enum source_language *language);
enum source_language language_of_path(const char *path);

/* Puts spaces in place of comments and literals. Line ends stay. */
void blank_all_but_code(char *text, enum source_language language);

/* The end of the line, or of the last one that backslashes join to it. */
const char *logical_line_end(const char *at);

static inline bool is_in_capitals(const char *word, const char *end)
{
	for (const char *at = word; at < end; at++)
		if (islower((unsigned char)*at))
			return false;
	return word < end;
}

static inline const char *word_end(const char *at)
{
	while (is_word_character(*at))
		at++;
	return at;
}

#endif
