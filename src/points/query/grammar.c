#include "points/query/grammar.h"

#include "base/syntax.h"
#include "base/text.h"
#include "find/names/name_parts.h"
#include "points/query/lookalikes.h"
#include "points/query/spelling.h"

#include <ctype.h>
#include <errno.h>

#define MARKER_PREFIX "sdt_"

enum {
	MAX_LINE_NUMBER = INT32_MAX, /* The sum of two still fits, and stays below LAST_LINE. */
};

struct parser {
	const char *subject; /* What the text should be, for messages. */
	const char *text;
	const char *at;
	struct arena *arena;
	struct dwfind_target *target;
	bool is_range;
};

static struct dwfind_error *complain_at(const struct parser *parser, const char *place,
					const char *complaint)
{
	return syntax_error(parser->text, place, "bad %s: %s", parser->subject, complaint);
}

static struct dwfind_error *complain(const struct parser *parser, const char *complaint)
{
	return complain_at(parser, parser->at, complaint);
}

static bool accept_text(struct parser *parser, const char *expected)
{
	if (!starts_with(parser->at, expected))
		return false;
	parser->at += strlen(expected);
	return true;
}

static struct dwfind_error *expect_end(const struct parser *parser, const char *grammar)
{
	if (!*parser->at)
		return NULL;
	return error_add_line(complain(parser, "nothing more is expected here"), "The form is %s.",
			      grammar);
}

static struct dwfind_error *parse_number(struct parser *parser, int base, uint64_t most,
					 const char *complaint, uint64_t *value)
{
	if (!isdigit((unsigned char)*parser->at))
		return complain(parser, complaint);
	char *end;
	errno = 0;
	*value = strtoull(parser->at, &end, base);
	if (errno || *value > most)
		return complain(parser, "this number is too large");
	parser->at = end;
	return NULL;
}

static struct dwfind_error *parse_line(struct parser *parser, uint32_t *line)
{
	uint64_t value = 0;
	TRY(parse_number(parser, 10, MAX_LINE_NUMBER, "a line number is expected here", &value));
	*line = (uint32_t)value;
	return NULL;
}

static struct dwfind_error *take_name(struct parser *parser, const char *end, const char *complaint,
				      const char **name)
{
	if (end == parser->at)
		return complain(parser, complaint);
	TRY_ALLOC(*name = unescaped_name(parser->at, end, parser->arena));
	parser->at = end;
	return NULL;
}

/* [@FILE], which perf takes before or after the other parts. */
static struct dwfind_error *parse_file_suffix(struct parser *parser, const char **file)
{
	if (*parser->at == '@' && *file)
		return complain(parser, "a file is already given");
	if (!accept_text(parser, "@"))
		return NULL;
	return take_name(parser, file_name_end(parser->at), "a file is expected here", file);
}

/* Whether the word that is next, up to `end`, is a FILE. */
static struct dwfind_error *is_file_next(const struct parser *parser, const char *end,
					 bool *is_file)
{
	bool has_file_suffix = end[strcspn(end, "@;")] == '@';
	*is_file = !has_file_suffix && looks_like_file(parser->at, end);
	if (!*is_file || !parser->target)
		return NULL;
	const char *word;
	TRY_ALLOC(word = unescaped_name(parser->at, end, parser->arena));
	bool may_be_file = parser->is_range || *end == ';' || (*end == ':' && end[1] != '*');
	bool is_function;
	TRY(lookalike_is_function(parser->target, word, may_be_file, &is_function));
	*is_file = !is_function;
	return NULL;
}

/* FUNC[@FILE], FILE or @FILE */
static struct dwfind_error *parse_place(struct parser *parser, const char **function,
					const char **file)
{
	const char *start = parser->at;
	const char *end = file_name_end(start);
	bool is_file;
	TRY(is_file_next(parser, end, &is_file));
	if (is_file)
		return take_name(parser, end, "a file is expected here", file);
	if (*start != '@') {
		const char *unclosed;
		end = function_name_end(start, &unclosed);
		/* A glob such as "twice<*" need not close its bracket. */
		if (unclosed && !memchr(unclosed, '*', (size_t)(end - unclosed)))
			return complain_at(parser, unclosed, "this bracket is not closed");
		TRY(take_name(parser, end, "a function or a file is expected here", function));
	}
	return parse_file_suffix(parser, file);
}

static bool is_marker(const char *text)
{
	if (*text == '%')
		return strcmp(text, "%return") != 0;
	const char *colon = text + strcspn(text, ":;@");
	return starts_with(text, MARKER_PREFIX) && *colon == ':' && colon[1] && colon[1] != ':' &&
	       !isdigit((unsigned char)colon[1]);
}

static struct dwfind_error *parse_marker(struct parser *parser, struct point *point)
{
	static const char separators[] = ":;@+% \t";
	point->kind = POINT_MARKER;
	point->provider = "*";
	accept_text(parser, "%");
	const char *end = parser->at + strcspn(parser->at, separators);
	if (*end == ':') {
		accept_text(parser, MARKER_PREFIX);
		TRY(take_name(parser, end, "a provider is expected here", &point->provider));
		parser->at++;
		end = parser->at + strcspn(parser->at, separators);
	}
	TRY(take_name(parser, end, "the name of a marker is expected here", &point->function));
	return expect_end(parser, "%sdt_PROVIDER:NAME");
}

static struct dwfind_error *parse_address(struct parser *parser, struct point *point)
{
	static const char complaint[] = "hexadecimal digits are expected here";
	point->kind = POINT_ADDRESS;
	const char *digits = parser->at + strlen("0x");
	if (!isxdigit((unsigned char)*digits))
		return complain_at(parser, digits, complaint);
	TRY(parse_number(parser, 16, UINT64_MAX, complaint, &point->offset));
	return expect_end(parser, "0xADDRESS");
}

static struct dwfind_error *parse_column(struct parser *parser, uint32_t *column)
{
	const char *number = parser->at;
	uint64_t value = 0;
	TRY(parse_number(parser, 10, MAX_LINE_NUMBER, "a column is expected here", &value));
	*column = (uint32_t)value;
	return value ? NULL : complain_at(parser, number, "columns count from 1");
}

/* The parenthesis that closes the one at `open`, or NULL. */
static const char *callee_end(const char *open)
{
	size_t depth = 0;
	for (const char *at = open; *at; at += *at == '\\' && at[1] ? 2 : 1) {
		depth += *at == '(';
		if (*at == ')' && --depth == 0)
			return at;
	}
	return NULL;
}

/* return, exit or call[(CALLEE)] */
static struct dwfind_error *parse_event(struct parser *parser, struct point *point)
{
	if (accept_text(parser, "return"))
		point->kind = POINT_RETURN;
	else if (accept_text(parser, "exit"))
		point->kind = POINT_EXIT;
	else if (accept_text(parser, "call"))
		point->kind = POINT_CALL;
	else
		return complain(parser, "'return', 'exit' or 'call' is expected here");
	if (point->kind != POINT_CALL || *parser->at != '(')
		return NULL;
	const char *end = callee_end(parser->at);
	if (!end)
		return complain(parser, "this bracket is not closed");
	parser->at++;
	TRY(take_name(parser, end, "a function or a glob is expected here", &point->callee));
	parser->at++;
	return NULL;
}

/* [:*|:N|+OFFSET|%return|%exit|%call[(GLOB)]|;PATTERN] */
static struct dwfind_error *parse_position(struct parser *parser, struct point *point)
{
	if (point->function && accept_text(parser, ":*")) {
		point->kind = POINT_EVERY_LINE;
	} else if (accept_text(parser, ":")) {
		const char *number = parser->at;
		point->kind = point->function ? POINT_FUNCTION_LINE : POINT_FILE_LINE;
		TRY(parse_line(parser, &point->line));
		if (!point->function && point->line == 0)
			return complain_at(parser, number, "the lines of a file count from 1");
		if (!point->function && accept_text(parser, ":"))
			return parse_column(parser, &point->column);
	} else if (accept_text(parser, ";")) {
		point->kind = POINT_PATTERN;
		if (!parser->at[strspn(parser->at, " \t")])
			return complain(parser, "a pattern is expected here");
		TRY_ALLOC(point->pattern = arena_strdup(parser->arena, parser->at));
		parser->at += strlen(parser->at);
	} else if (!point->function) {
		return complain(parser, "a file needs :LINE or ;PATTERN");
	} else if (accept_text(parser, "+")) {
		point->kind = POINT_OFFSET;
		return parse_number(parser, 0, UINT64_MAX, "an offset is expected here",
				    &point->offset);
	} else if (accept_text(parser, "%")) {
		return parse_event(parser, point);
	}
	return NULL;
}

struct dwfind_error *point_parse(struct dwfind_target *target, const char *text,
				 struct arena *arena, struct point *point)
{
	*point = (struct point){.kind = POINT_ENTRY};
	TRY_ALLOC(point->text = arena_strdup(arena, text));
	struct parser parser = {"probe point", text, text, arena, target, false};
	if (is_marker(text))
		return parse_marker(&parser, point);
	if (starts_with(text, "0x") || starts_with(text, "0X"))
		return parse_address(&parser, point);
	TRY(parse_place(&parser, &point->function, &point->file));
	TRY(parse_position(&parser, point));
	TRY(parse_file_suffix(&parser, &point->file));
	/* perf lets "f+0%return" stand for "f%return". */
	if (point->kind == POINT_OFFSET && point->offset == 0 && accept_text(&parser, "%return"))
		point->kind = POINT_RETURN;
	return expect_end(&parser, "FUNC[@FILE][:N|:*|+OFFSET|%return|%exit|%call[(GLOB)]|;PATTERN]"
				   ", FILE:N[:COLUMN] or FILE;PATTERN");
}

const char *point_end(const char *text)
{
	const char *unclosed;
	const char *at = function_name_end(text, &unclosed);
	for (; *at && !isspace((unsigned char)*at); at++) {
		const char *end = starts_with(at, "%call(") ? callee_end(strchr(at, '(')) : NULL;
		at = end ?: at + (*at == '\\' && at[1]);
	}
	return at;
}

/* A[+N|-B] */
static struct dwfind_error *parse_bounds(struct parser *parser, struct line_range *range)
{
	TRY(parse_line(parser, &range->first));
	const char *sign = parser->at;
	if (accept_text(parser, "+")) {
		uint32_t count = 0;
		TRY(parse_line(parser, &count));
		if (count == 0)
			return complain_at(parser, sign + 1, "a range needs at least one line");
		range->last = range->first + count - 1;
	} else if (accept_text(parser, "-")) {
		TRY(parse_line(parser, &range->last));
		if (range->last < range->first)
			return complain_at(parser, sign + 1, "the range ends before it starts");
	}
	return NULL;
}

struct dwfind_error *line_range_parse(struct dwfind_target *target, const char *text,
				      struct arena *arena, struct line_range *range)
{
	*range = (struct line_range){.last = LAST_LINE};
	struct parser parser = {"line range", text, text, arena, target, true};
	TRY(parse_place(&parser, &range->function, &range->file));
	if (accept_text(&parser, ":"))
		TRY(parse_bounds(&parser, range));
	TRY(parse_file_suffix(&parser, &range->file));
	return expect_end(&parser, "FUNC[@FILE][:A[+N|-B]] or FILE[:A[+N|-B]]");
}
