/* A source file in memory, by lines. */
#ifndef SOURCE_SOURCE_TEXT_H
#define SOURCE_SOURCE_TEXT_H

#include "base/vector.h"
#include "source/language.h"
#include "source/macros.h"

#include <md5.h>
#include <stdbool.h>
#include <stdint.h>

struct source_text {
	char *path;
	enum source_language language;
	char *bytes; /* With a terminator after `size`, and perhaps others before. */
	size_t size;
	char *code; /* The same, with spaces in place of comments, literals and terminators. */
	VECTOR(uint32_t) line_starts;
	jumping_macro_list jumping_macros;
	uint8_t md5[MD5_DIGEST_LENGTH];
	bool has_md5;
};

struct source_line {
	size_t start;
	size_t length; /* Without the line feed, but with a carriage return before it. */
};

/* Reads a regular file. Fails with MISSING_FILE, and a message that is just the reason. */
MUST_USE struct dwfind_error *source_text_read(const char *path, enum source_language language,
					       struct source_text **source);
void source_text_free(struct source_text *source);

static inline uint32_t source_line_count(const struct source_text *source)
{
	return (uint32_t)source->line_starts.count;
}

/* Lines count from 1. One that the file lacks is empty. */
struct source_line source_line(const struct source_text *source, uint32_t number);
size_t source_indentation(const struct source_text *source, uint32_t number);
/* Whether a word or a sign starts there, as at each place that a compiler records. */
bool source_has_token_at(const struct source_text *source, uint32_t number, uint32_t column);
uint32_t source_line_number(const struct source_text *source, size_t offset);
/* Where `word` stands whole in the declaration on a line, from `from` on unless that is NULL. */
const char *source_find_word(const struct source_text *source, uint32_t number, const char *word,
			     size_t length, const char *from);
bool source_has_md5(struct source_text *source, const uint8_t *md5);

#endif
