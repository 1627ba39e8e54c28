#include "source/expressions.h"

#include <stdlib.h>

enum {
	MOST_ERRNO = 4095,
};

/* Code with no comments or literals in it, and no space at its ends. */
struct piece {
	const char *start;
	const char *end;
};

static struct piece trimmed(const char *start, const char *end)
{
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	return (struct piece){start, end};
}

static bool piece_is(struct piece piece, const char *text)
{
	return (size_t)(piece.end - piece.start) == strlen(text) && starts_with(piece.start, text);
}

/* After the bracket that closes the one at `at`, or after `at` where that opens none. */
static const char *after_group(const char *at, const char *end)
{
	size_t depth = 0;
	do {
		depth += *at == '(' || *at == '[';
		depth -= (*at == ')' || *at == ']') && depth;
	} while (++at < end && depth);
	return at;
}

/* Without the brackets and the hints such as unlikely() that enclose all of it. */
static struct piece unwrapped(struct piece piece)
{
	for (;;) {
		const char *word = word_end(piece.start);
		struct piece rest = trimmed(word < piece.end ? word : piece.end, piece.end);
		bool is_hint = word - piece.start >= 6 && strncasecmp(word - 6, "likely", 6) == 0;
		if ((word > piece.start && !is_hint) || rest.start == rest.end ||
		    *rest.start != '(' || after_group(rest.start, rest.end) != rest.end ||
		    rest.end - rest.start < 2)
			return piece;
		piece = trimmed(rest.start + 1, rest.end - 1);
	}
}

static enum constant constant_of(struct piece piece)
{
	if (piece_is(piece, "0") || piece_is(piece, "NULL") || piece_is(piece, "nullptr") ||
	    piece_is(piece, "false"))
		return CONSTANT_ZERO;
	piece.start += piece.start < piece.end && *piece.start == '-';
	if (piece.start == piece.end || word_end(piece.start) != piece.end)
		return CONSTANT_NONE;
	if (isdigit((unsigned char)*piece.start))
		return CONSTANT_NUMBER;
	return is_in_capitals(piece.start, piece.end) ? CONSTANT_NAMED : CONSTANT_NONE;
}

/* The operator that starts at `*at`, which moves past it. */
static enum relation take_relation(const char **at)
{
	const char *sign = *at;
	bool is_other =
		starts_with(sign, "->") || starts_with(sign, "<<") || starts_with(sign, ">>");
	*at += is_other || (strchr("=!<>", *sign) && sign[1] == '=') ? 2 : 1;
	if (is_other)
		return RELATION_UNKNOWN;
	if (*sign == '<' || *sign == '>')
		return *sign == '<' ? RELATION_LESS : RELATION_GREATER;
	return *at - sign < 2 ? RELATION_UNKNOWN : *sign == '=' ? RELATION_EQUAL : RELATION_UNEQUAL;
}

static struct comparison comparison_in(struct piece piece)
{
	bool has_call = false, is_masked = false;
	bool is_negated = false;
	for (piece = unwrapped(piece); piece.start < piece.end && *piece.start == '!';
	     is_negated = !is_negated)
		piece = unwrapped(trimmed(piece.start + 1, piece.end));
	struct comparison found = {
		.has_mask = piece.start < piece.end &&
			    memchr(piece.start, '&', (size_t)(piece.end - piece.start))};
	for (const char *at = piece.start; at < piece.end;) {
		if (starts_with(at, "&&") || starts_with(at, "||") || strchr("?,;", *at))
			return (struct comparison){0};
		if (*at == '(' || *at == '[') {
			has_call |= *at == '(' && at > piece.start && is_word_character(at[-1]);
			at = after_group(at, piece.end);
			continue;
		}
		is_masked |= *at == '&';
		enum relation relation = take_relation(&at);
		if (relation && (found.relation || at >= piece.end))
			return (struct comparison){0};
		if (relation) {
			found.relation = relation;
			found.right = constant_of(unwrapped(trimmed(at, piece.end)));
		}
	}
	/* What looks like a call may be a comparison of its own, by a macro or an inlined function.
	 */
	if (has_call && !is_masked &&
	    (!found.relation || (found.relation < RELATION_LESS && found.right == CONSTANT_ZERO)))
		return (struct comparison){0};
	if (!found.relation)
		found = (struct comparison){RELATION_UNEQUAL, CONSTANT_ZERO, found.has_mask};
	if (is_negated)
		found.relation = found.relation % 2 ? found.relation + 1 : found.relation - 1;
	return found;
}

struct comparison statement_comparison(const struct statement_graph *graph, uint32_t statement)
{
	const struct statement *condition = &graph->statements.items[statement];
	const char *code = graph->source->code;
	if (condition->kind != STATEMENT_IF)
		return (struct comparison){0};
	return comparison_in(trimmed(word_end(code + condition->start), code + condition->end));
}

struct given_constant statement_constant(const struct statement_graph *graph, uint32_t statement)
{
	const struct statement *giver = &graph->statements.items[statement];
	const char *start = graph->source->code + giver->start;
	const char *end = graph->source->code + giver->end - 1;
	const char *equals = start < end ? memchr(start, '=', (size_t)(end - start)) : NULL;
	if (giver->kind == STATEMENT_JUMP)
		start = word_end(start);
	else if (equals && equals > start && !strchr("+-*/%&|^<>", equals[-1]))
		start = equals + 1;
	else
		return (struct given_constant){0};
	struct piece given = unwrapped(trimmed(start, end > start ? end : start));
	if (given.start < given.end && starts_with(given.start, "ERR_PTR("))
		given = unwrapped(trimmed(word_end(given.start), given.end));
	switch (constant_of(given)) {
	case CONSTANT_ZERO:
		return (struct given_constant){.is_known = true};
	case CONSTANT_NUMBER:
		return (struct given_constant){.is_known = true,
					       .number = strtoll(given.start, NULL, 0)};
	case CONSTANT_NAMED:
		return (struct given_constant){starts_with(given.start, "-E"), 0, given.start + 1,
					       (size_t)(given.end - given.start - 1)};
	default:
		return (struct given_constant){.is_known = piece_is(given, "true"), .number = 1};
	}
}

bool statement_may_give(const struct statement_graph *graph, uint32_t statement, int64_t value)
{
	struct given_constant given = statement_constant(graph, statement);
	return given.is_known &&
	       (given.error ? value < 0 && value >= -MOST_ERRNO : value == given.number);
}
