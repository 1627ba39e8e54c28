#include "address/query.h"

#include "base/symbol_spelling.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n\v\f"

static char *trim(char *text)
{
	text += strspn(text, BLANKS);
	size_t length = strlen(text);
	while (length > 0 && strchr(BLANKS, text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

/*
 * A kernel's trace puts "? " before a guess, and an older one "[<" and ">]" around a number. gdb
 * and objdump put "<" and ">" around a symbol with its offset.
 */
static char *strip_trace_marks(char *text)
{
	if (starts_with(text, "? "))
		text = trim(text + 2);
	size_t marks = starts_with(text, "[<") && ends_with(text, ">]")				? 2
		       : starts_with(text, "<") && ends_with(text, ">") && !strstr(text, ">::") ? 1
												: 0;
	text[strlen(text) - marks] = '\0';
	return text + marks;
}

static unsigned digit_value(char character)
{
	unsigned decimal = (uint8_t)character - (unsigned)'0';
	unsigned letter = ((uint8_t)character | ('a' - 'A')) - (unsigned)'a';
	return decimal < 10 ? decimal : letter < 6 ? 10 + letter : UINT_MAX;
}

/* 0x makes any number hex. strtoull() would take signs and blanks too, and is slow. */
static bool parse_number(const char *text, unsigned base, uint64_t *value)
{
	if (strncasecmp(text, "0x", 2) == 0) {
		text += 2;
		base = 16;
	}
	*value = 0;
	for (const char *at = text; *at; at++) {
		unsigned digit = digit_value(*at);
		if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, digit, value))
			return false;
	}
	return *text;
}

/* As in main.Max[go.shape.int]. A module follows a blank, an offset or a plain symbol. */
static bool is_go_generic(const char *text, const char *open)
{
	size_t length = (size_t)(open - text);
	return memchr(text, '.', length) && !memchr(text, '+', length) &&
	       (open[-1] != ' ' || strchr(text, '[') != open);
}

/* Cuts " [MODULE]" or " [MODULE BUILD-ID]" off the end, or else "MODULE:" off the start. */
static char *take_module(char *text, struct address_query *query)
{
	char *open = strrchr(text, '[');
	char *close = open ? strchr(open, ']') : NULL;
	if (close && !close[1] && close > open + 1 && open > text && !strchr(open, ':') &&
	    !is_go_generic(text, open)) {
		*open = *close = '\0';
		char *rest;
		query->module = strtok_r(open + 1, BLANKS, &rest);
		query->build_id = query->module ? strtok_r(NULL, BLANKS, &rest) : NULL;
		return trim(text);
	}
	char *colon = text + strcspn(text, ":[(<\\");
	if (*colon != ':' || colon == text || colon[1] == ':' || starts_go_symbol(text))
		return text;
	*colon = '\0';
	query->module = trim(text);
	return trim(colon + 1);
}

static struct dwfind_error *parse_offset(char *text, struct address_query *query)
{
	char *slash = strchr(text, '/');
	if (slash)
		*slash = '\0';
	query->has_offset = true;
	if (parse_number(trim(text), 10, &query->offset) &&
	    (!slash || parse_number(trim(slash + 1), 10, &query->size)))
		return NULL;
	return error_new(DWFIND_ERROR_USAGE,
			 "an offset or a size is a decimal number, or hex with 0x: vfs_read+0x1a");
}

/* The plus that starts the offset, which that of a C++ operator or of a Rust bound does not. */
static char *find_offset(char *text)
{
	char *plus = strrchr(text, '+');
	bool is_operator = plus && strstr(text, "operator") && strchr("=(<", plus[1]);
	return is_operator || (plus && strpbrk(plus, ">)")) ? NULL : plus;
}

struct dwfind_error *address_query_parse(const char *text, struct arena *arena,
					 struct address_query *query)
{
	*query = (struct address_query){0};
	/* Most are plain numbers, which need none of the rest. */
	query->is_number = isdigit((unsigned char)*text) && parse_number(text, 16, &query->number);
	if (query->is_number)
		return NULL;
	query->number = 0;
	char *word;
	TRY_ALLOC(word = arena_strdup(arena, text));
	word = take_module(strip_trace_marks(trim(word)), query);

	char *plus = find_offset(word);
	if (plus) {
		*plus = '\0';
		TRY(parse_offset(plus + 1, query));
		word = trim(word);
	} else {
		query->is_number = parse_number(word, 16, &query->number);
	}
	/* This also holds for the terminator of an empty word. */
	bool cannot_be_name = strchr(DECIMAL_DIGITS "-", *word);
	if (!cannot_be_name)
		query->name = word;
	if (query->name || query->is_number)
		return NULL;
	return error_new(
		DWFIND_ERROR_USAGE,
		"not an address: give up to 16 hex digits, or SYMBOL+OFFSET, one at a time");
}
