#include "backends/trace/condition.h"
#include "base/text.h"

#include "base/syntax.h"

enum {
	MAX_NODES = 256, /* Also bounds every recursion over a condition. */
};

struct parser {
	const char *text;
	const char *at;
	struct arena *arena;
	request_list *requests;
	unsigned nodes;
};

static const char *skip_spaces(const char *at)
{
	return at + strspn(at, " \t\n\v\f\r");
}

static bool take(struct parser *parser, const char *token)
{
	const char *at = skip_spaces(parser->at);
	if (!starts_with(at, token) || (strcmp(token, "&") == 0 && at[1] == '&'))
		return false;
	parser->at = at + strlen(token);
	return true;
}

static struct dwfind_error *count_node(struct parser *parser)
{
	return ++parser->nodes <= MAX_NODES
		       ? NULL
		       : syntax_error(parser->text, parser->at,
				      "a condition takes at most %d parts", MAX_NODES);
}

/* Its text runs from `start` to where the parser is. */
static struct dwfind_error *make(struct parser *parser, const char *start,
				 struct condition_node model, struct condition_node **node)
{
	TRY(count_node(parser));
	model.text = start;
	model.length = (int)(parser->at - start);
	TRY_ALLOC(*node = arena_copy(parser->arena, &model, 1, sizeof(model)));
	return NULL;
}

static struct dwfind_error *parse_number(struct parser *parser, struct dwfind_shown *number)
{
	const char *start = parser->at;
	char *end;
	errno = 0;
	*number = (struct dwfind_shown){.kind = DWFIND_SHOWN_UNSIGNED,
					.number = strtoull(start, &end, 0)};
	if (errno)
		return syntax_error(parser->text, start, "this number does not fit in 64 bits");
	if (*end == '.' && strspn(start, DECIMAL_DIGITS) == (size_t)(end - start)) {
		/* Not strtod(), which a caller's locale may give another point. */
		double digits = (double)strtoull(start, NULL, 10), scale = 1;
		while (isdigit((unsigned char)*++end)) {
			digits = 10 * digits + (*end - '0');
			scale *= 10;
		}
		*number = (struct dwfind_shown){.kind = DWFIND_SHOWN_FLOAT, .real = digits / scale};
	}
	parser->at = end + strspn(end, "uUlL");
	return is_word_character(*parser->at)
		       ? syntax_error(parser->text, parser->at, "expected a digit")
		       : NULL;
}

static struct dwfind_error *parse_escape(struct parser *parser, char *character)
{
	static const char letters[] = "nrt0\\\"'", meanings[] = "\n\r\t\0\\\"'";
	const char *at = parser->at, *letter = *at ? strchr(letters, *at) : NULL;
	if (letter) {
		*character = meanings[letter - letters];
		parser->at++;
	} else if (*at == 'x' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
		*character = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
		parser->at += strlen("xNN");
	} else {
		return syntax_error(parser->text, at, "expected n, r, t, 0, xNN, \\ or a quote");
	}
	return NULL;
}

static struct dwfind_error *parse_quoted(struct parser *parser, struct dwfind_shown *constant)
{
	const char *start = parser->at++;
	AUTO_TEXT struct text text = {0};
	while (*parser->at != *start) {
		char character = *parser->at++;
		if (!character)
			return syntax_error(parser->text, start, "this quote is not closed");
		if (character == '\\')
			TRY(parse_escape(parser, &character));
		text_append_bytes(&text, &character, 1);
	}
	parser->at++;
	size_t length = text.bytes.count;
	char *bytes = arena_alloc(parser->arena, length + 1, 1);
	TRY_ALLOC(bytes && !text.failed);
	memcpy(bytes, text_string(&text), length);
	*constant =
		(struct dwfind_shown){.kind = DWFIND_SHOWN_TEXT, .text = bytes, .length = length};
	if (*start == '\'' && length == 1)
		*constant = (struct dwfind_shown){.kind = DWFIND_SHOWN_UNSIGNED,
						  .number = (unsigned char)*bytes};
	return NULL;
}

/* Past the bracket that closes the one at `at`, or at the end of the text. */
static const char *skip_brackets(const char *at)
{
	int depth = 0;
	do
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
	while (*++at && depth > 0);
	return at;
}

/* An argument ends at a space or an operator, unless that is inside its brackets. */
static const char *value_end(const char *at)
{
	at += strspn(at, "&*");
	while (*at && !isspace((unsigned char)*at) && !strchr("=!<>&|)]\"'", *at))
		at = *at == '(' || *at == '[' ? skip_brackets(at)
		     : starts_with(at, "->")  ? at + strlen("->")
					      : at + 1;
	return at;
}

static struct dwfind_error *parse_value(struct parser *parser, size_t *index)
{
	const char *start = parser->at;
	struct argument_request request = {0};
	parser->at = value_end(start);
	if (parser->at == start)
		return syntax_error(parser->text, start, "expected a value, a number or a string");
	TRY(argument_parse(parser->text, start, parser->at, parser->arena, &request));
	if (request.kind >= REQUEST_PARAMETERS)
		return syntax_error(parser->text, start, "a condition takes single values");
	request.is_optional = true;
	*index = parser->requests->count;
	return VECTOR_PUSH(parser->requests, request);
}

/* NOLINTBEGIN(misc-no-recursion): MAX_NODES bounds it. */

static struct dwfind_error *parse_level(struct parser *parser, size_t level,
					struct condition_node **node);

/* A bracket starts a cast or an argument where more of one follows its end at once. */
static bool starts_group(const char *at)
{
	return *at == '(' && value_end(at) == skip_brackets(at);
}

static struct dwfind_error *parse_operand(struct parser *parser, struct condition_node **node)
{
	const char *start = parser->at = skip_spaces(parser->at);
	struct condition_node model = {NODE_CONSTANT, .a = NULL};
	if (starts_group(start)) {
		parser->at++;
		TRY(count_node(parser));
		TRY(parse_level(parser, 0, node));
		return take(parser, ")") ? NULL
					 : syntax_error(parser->text, skip_spaces(parser->at),
							"expected an operator or ')'");
	}
	if (take(parser, "!") || take(parser, "-")) {
		model.kind = *start == '!' ? NODE_NOT : NODE_NEGATE;
		TRY(count_node(parser));
		TRY(parse_operand(parser, &model.a));
	} else if (isdigit((unsigned char)*start)) {
		TRY(parse_number(parser, &model.constant));
	} else if (*start == '"' || *start == '\'') {
		TRY(parse_quoted(parser, &model.constant));
	} else {
		model.kind = NODE_VALUE;
		TRY(parse_value(parser, &model.request));
	}
	return make(parser, start, model, node);
}

/* By C's precedence, loosest first. A token comes before any that starts it. */
static const struct binary {
	size_t level;
	const char *token;
	enum condition_kind kind;
	bool is_swapped, is_negated;
} operators[] = {
	{0, "||", NODE_OR, false, false},	 {1, "&&", NODE_AND, false, false},
	{2, "&", NODE_MASK, false, false},	 {3, "==", NODE_EQUAL, false, false},
	{3, "!=", NODE_EQUAL, false, true},	 {4, "<=", NODE_LESS_EQUAL, false, false},
	{4, ">=", NODE_LESS_EQUAL, true, false}, {4, "<", NODE_LESS, false, false},
	{4, ">", NODE_LESS, true, false},
};

static const struct binary *take_operator(struct parser *parser, size_t level)
{
	for (size_t i = 0; i < COUNT_OF(operators); i++)
		if (operators[i].level == level && take(parser, operators[i].token))
			return &operators[i];
	return NULL;
}

static bool is_bare_comparison(const struct condition_node *node, const char *start)
{
	const struct condition_node *inner = node->kind == NODE_NOT ? node->a : node;
	return inner->text == start && condition_is_comparison(inner);
}

static struct dwfind_error *parse_level(struct parser *parser, size_t level,
					struct condition_node **node)
{
	if (level > operators[COUNT_OF(operators) - 1].level)
		return parse_operand(parser, node);
	const char *start = skip_spaces(parser->at);
	TRY(parse_level(parser, level + 1, node));
	for (const struct binary *found; (found = take_operator(parser, level));) {
		const char *right_start = skip_spaces(parser->at);
		struct condition_node *left = *node, *right;
		TRY(parse_level(parser, level + 1, &right));
		if (found->kind == NODE_MASK &&
		    (is_bare_comparison(left, start) || is_bare_comparison(right, right_start)))
			return syntax_error(parser->text, start,
					    "as in C, a comparison binds tighter than &; write "
					    "(A & B) == C");
		TRY(make(parser, start,
			 (struct condition_node){found->kind, .a = found->is_swapped ? right : left,
						 .b = found->is_swapped ? left : right},
			 node));
		if (found->is_negated)
			TRY(make(parser, start, (struct condition_node){NODE_NOT, .a = *node},
				 node));
	}
	return NULL;
}

/* NOLINTEND(misc-no-recursion) */

struct dwfind_error *condition_parse(const char *text, const char *start, struct arena *arena,
				     request_list *requests, struct condition_node **condition)
{
	struct parser parser = {text, start, arena, requests, 0};
	TRY(parse_level(&parser, 0, condition));
	const char *rest = skip_spaces(parser.at);
	return *rest ? syntax_error(text, rest, "expected ==, !=, <, <=, >, >=, &, && or ||")
		     : NULL;
}
