#include "base/filter.h"

#include "base/syntax.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

enum {
	MAX_FILTER_DEPTH = 64,
};

enum filter_kind {
	FILTER_GLOB,
	FILTER_NOT,
	FILTER_ALL,
	FILTER_ANY,
};

/* Operands are chained, so a long row of them adds no depth. */
struct filter {
	enum filter_kind kind;
	const char *glob;
	size_t literal_length; /* Of the part of `glob` before any wildcard. */
	bool is_prefix;	       /* Its only wildcard is a final star. */
	bool has_colon;
	struct filter *operands;
	struct filter *next;
};

struct parser {
	const char *text;
	const char *at;
	struct arena *arena;
};

static struct dwfind_error *parse_row(struct parser *parser, enum filter_kind kind, unsigned depth,
				      struct filter *filter);

static struct dwfind_error *complain(const struct parser *parser, const char *complaint)
{
	return syntax_error(parser->text, parser->at, "bad filter: %s", complaint);
}

static bool accept_operator(struct parser *parser, char sign)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	if (*parser->at != sign)
		return false;
	parser->at++;
	return true;
}

/* Brackets that open inside a glob belong to the name, as in "pkg.(*T).*" or "f<long int>". */
static const char *glob_end(const char *at)
{
	size_t parentheses = 0;
	for (; *at; at++) {
		const char *closer = NULL;
		if (*at == '[')
			closer = strchr(at, ']');
		else if (*at == '<' && at[strcspn(at, ">|")] == '>')
			closer = strchr(at, '>');

		if (closer)
			at = closer;
		else if (*at == '\\' && at[1])
			at++;
		else if (*at == '(' && strchr(at, ')'))
			parentheses++;
		else if (*at == ')' && parentheses)
			parentheses--;
		else if (!parentheses && (strchr("!&|()", *at) || isspace((unsigned char)*at)))
			break;
	}
	return at;
}

static struct dwfind_error *parse_glob(struct parser *parser, struct filter *filter)
{
	size_t length = (size_t)(glob_end(parser->at) - parser->at);
	if (length == 0)
		return complain(parser, "a name or a glob is expected here");
	TRY_ALLOC(filter->glob = arena_strndup(parser->arena, parser->at, length));
	parser->at += length;
	filter->literal_length = strcspn(filter->glob, "*?[\\");
	filter->is_prefix = strcmp(filter->glob + filter->literal_length, "*") == 0;
	filter->has_colon = strchr(filter->glob, ':') != NULL;
	filter->kind = FILTER_GLOB;
	return NULL;
}

static struct filter *new_filter(const struct parser *parser)
{
	return ARENA_NEW(parser->arena, struct filter, 1);
}

static struct dwfind_error *parse_operand(struct parser *parser, unsigned depth,
					  struct filter *filter)
{
	if (depth > MAX_FILTER_DEPTH)
		return syntax_error(parser->text, parser->at,
				    "bad filter: it nests more than %d deep", MAX_FILTER_DEPTH);
	if (accept_operator(parser, '(')) {
		TRY(parse_row(parser, FILTER_ANY, depth + 1, filter));
		return accept_operator(parser, ')') ? NULL
						    : complain(parser, "')' is expected here");
	}
	if (!accept_operator(parser, '!'))
		return parse_glob(parser, filter);
	filter->kind = FILTER_NOT;
	TRY_ALLOC(filter->operands = new_filter(parser));
	return parse_operand(parser, depth + 1, filter->operands);
}

/* One or more operands, joined by the sign of `kind`. */
static struct dwfind_error *parse_row(struct parser *parser, enum filter_kind kind, unsigned depth,
				      struct filter *filter)
{
	filter->kind = kind;
	struct filter **link = &filter->operands;
	do {
		TRY_ALLOC(*link = new_filter(parser));
		TRY(kind == FILTER_ANY ? parse_row(parser, FILTER_ALL, depth, *link)
				       : parse_operand(parser, depth, *link));
		link = &(*link)->next;
	} while (accept_operator(parser, kind == FILTER_ANY ? '|' : '&'));
	return NULL;
}

struct dwfind_error *filter_parse(const char *text, struct arena *arena,
				  const struct filter **filter)
{
	struct parser parser = {text, text, arena};
	struct filter *parsed = new_filter(&parser);
	TRY_ALLOC(parsed);
	TRY(parse_row(&parser, FILTER_ANY, 0, parsed));
	if (*parser.at == ')')
		return complain(&parser, "this ')' closes nothing");
	if (*parser.at)
		return complain(&parser, "'&' or '|' is expected here");
	*filter = parsed;
	return NULL;
}

static bool glob_matches(const struct filter *filter, const char *name)
{
	if (strncmp(name, filter->glob, filter->literal_length) != 0)
		return false;
	/* A name such as "operator[]" must also match as it is spelt. */
	return filter->is_prefix || fnmatch(filter->glob, name, 0) == 0 ||
	       strcmp(filter->glob, name) == 0;
}

static bool passes(const struct filter *filter, const char *name, const char *short_name)
{
	if (filter->kind == FILTER_GLOB)
		return glob_matches(filter, filter->has_colon ? name : short_name);
	if (filter->kind == FILTER_NOT)
		return !passes(filter->operands, name, short_name);
	bool decisive = filter->kind == FILTER_ANY;
	for (const struct filter *operand = filter->operands; operand; operand = operand->next)
		if (passes(operand, name, short_name) == decisive)
			return decisive;
	return !decisive;
}

bool filter_passes(const struct filter *filter, const char *name)
{
	return !filter || passes(filter, name, name);
}

bool filter_passes_qualified(const struct filter *filter, const char *name)
{
	const char *colon = strchr(name, ':');
	return !filter || passes(filter, name, colon ? colon + 1 : name);
}
