/* A string under construction. Lack of memory is remembered, and reported once at the end. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vector.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define DECIMAL_DIGITS "0123456789"
#define HEX_DIGITS DECIMAL_DIGITS "abcdefABCDEF"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct text {
	VECTOR(char) bytes;
	bool failed;
};

#define AUTO_TEXT CLEANUP(text_release)

void text_append(struct text *text, const char *string);
void text_append_bytes(struct text *text, const char *bytes, size_t length);
void text_append_hex(struct text *text, struct bytes bytes);
PRINTF_LIKE(2, 3) void text_printf(struct text *text, const char *format, ...);
/* Never NULL: after a failure it is what fitted, which suits a message but not an answer. */
const char *text_string(const struct text *text);
/* A copy in `arena`, or NULL if memory ran out at any step. */
char *text_finish(const struct text *text, struct arena *arena);
void text_release(struct text *text);

/* In lower case. NULL without memory. */
const char *bytes_in_hex(struct arena *arena, struct bytes bytes);

static inline bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string);
	size_t suffix_length = strlen(suffix);
	return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

static inline bool is_word_character(char character)
{
	unsigned char byte = (unsigned char)character;
	return isalnum(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

static inline bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[\\") != NULL;
}

/* strcmp(), with NULL before every string. */
static inline int compare_strings(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : ORDER(a != NULL, b != NULL);
}

/* The ending of a noun that follows `count`. */
static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

#endif
