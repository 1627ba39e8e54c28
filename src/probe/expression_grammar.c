#include "probe/expression_grammar.h"

#include "base/syntax.h"

#include <errno.h>

enum {
	MAX_NESTING = 32,
};

struct parser {
	const char *text;
	const char *at;
	const char *end;
	struct arena *arena;
	struct argument_request *request;
	const struct step **link; /* Where the next step goes. */
	unsigned depth;
};

/* The next character but for spaces, or 0 at the end. */
static int peek(struct parser *parser)
{
	while (parser->at < parser->end && isspace((unsigned char)*parser->at))
		parser->at++;
	return parser->at < parser->end ? (unsigned char)parser->at[0] : 0;
}

static bool accept_sign(struct parser *parser, const char *sign)
{
	size_t length = strlen(sign);
	bool is_there = peek(parser) && (size_t)(parser->end - parser->at) >= length &&
			starts_with(parser->at, sign);
	parser->at += is_there ? length : 0;
	return is_there;
}

static struct dwfind_error *expect(struct parser *parser, const char *sign)
{
	return accept_sign(parser, sign)
		       ? NULL
		       : syntax_error(parser->text, parser->at, "expected '%s'", sign);
}

/* Wider than C's: Go has ~r0 and net/http, C++ has scopes, and source may be UTF-8. */
static size_t word_length(struct parser *parser)
{
	peek(parser);
	const char *end = parser->at;
	while (end < parser->end && (is_word_character(*end) || strchr("~/:", *end)))
		end++;
	return (size_t)(end - parser->at);
}

static bool accept_word(struct parser *parser, const char *word)
{
	return word_length(parser) == strlen(word) && accept_sign(parser, word);
}

static struct dwfind_error *take_text(struct parser *parser, size_t length, const char *expected,
				      const char **copy)
{
	if (length == 0)
		return syntax_error(parser->text, parser->at, "expected %s", expected);
	TRY_ALLOC(*copy = arena_strndup(parser->arena, parser->at, length));
	parser->at += length;
	return NULL;
}

/* Appends a step whose operand is the text from `start` up to `end`. */
static struct dwfind_error *add_step(struct parser *parser, struct step step, const char *start,
				     const char *end)
{
	step.operand = start;
	step.operand_length = (int)(end - start);
	struct step *added = arena_copy(parser->arena, &step, 1, sizeof(step));
	TRY_ALLOC(*parser->link = added);
	parser->link = &added->next;
	return NULL;
}

static struct dwfind_error *parse_index(struct parser *parser, struct step *step)
{
	char *end;
	errno = 0;
	*step = (struct step){.kind = STEP_INDEX, .index = strtoll(parser->at, &end, 0)};
	if (end == parser->at || end >= parser->end || errno)
		return syntax_error(parser->text, parser->at, "expected a number and ']'");
	parser->at = end;
	return expect(parser, "]");
}

static struct dwfind_error *parse_member(struct parser *parser, enum step_kind kind,
					 struct step *step)
{
	*step = (struct step){.kind = kind};
	return take_text(parser, word_length(parser), "the name of a member", &step->member);
}

/* Members and indexes, of what began at `start`. */
static struct dwfind_error *parse_suffixes(struct parser *parser, const char *start)
{
	for (;;) {
		struct step step;
		const char *end = parser->at;
		if (accept_sign(parser, "["))
			TRY(parse_index(parser, &step));
		else if (accept_sign(parser, "."))
			TRY(parse_member(parser, STEP_DOT, &step));
		else if (accept_sign(parser, "->"))
			TRY(parse_member(parser, STEP_ARROW, &step));
		else
			return NULL;
		TRY(add_step(parser, step, start, end));
	}
}

/* A word of a type's name, with any arguments of a template. */
static size_t type_word_length(struct parser *parser)
{
	size_t length = word_length(parser);
	const char *end = parser->at + length;
	for (int depth = 0; length && end < parser->end; end++) {
		if (!depth && *end != '<' && *end != ':' && !is_word_character(*end))
			break;
		depth += (*end == '<') - (*end == '>');
	}
	return (size_t)(end - parser->at);
}

static struct dwfind_error *parse_type(struct parser *parser, struct type_spelling *type)
{
	AUTO_TEXT struct text name = {0};
	peek(parser);
	const char *start = parser->at;
	for (size_t length; (length = type_word_length(parser)) || peek(parser) == '*';) {
		if (accept_word(parser, "const") || accept_word(parser, "volatile"))
			continue;
		if (type->stars < MAX_NESTING && accept_sign(parser, "*")) {
			type->stars++;
		} else if (type->stars) {
			break;
		} else if (accept_word(parser, "struct") || accept_word(parser, "union") ||
			   accept_word(parser, "class")) {
			type->keyword = KEYWORD_RECORD;
		} else if (accept_word(parser, "enum")) {
			type->keyword = KEYWORD_ENUM;
		} else {
			text_printf(&name, "%s%.*s", name.bytes.count ? " " : "", (int)length,
				    parser->at);
			parser->at += length;
		}
	}
	if (name.bytes.count == 0 && !name.failed)
		return syntax_error(parser->text, parser->at, "expected the name of a type");
	TRY_ALLOC(type->name = text_finish(&name, parser->arena));
	TRY_ALLOC(type->text = arena_strndup(parser->arena, start, (size_t)(parser->at - start)));
	return NULL;
}

/* As in C, brackets hold a type where an operand follows them. */
static bool is_at_cast(struct parser *parser)
{
	if (peek(parser) != '(')
		return false;
	struct parser ahead = *parser;
	for (int depth = 0; ahead.at < ahead.end;) {
		depth += (*ahead.at == '(') - (*ahead.at == ')');
		ahead.at++;
		if (depth == 0)
			break;
	}
	return word_length(&ahead) || (peek(&ahead) && strchr("(&*%", peek(&ahead)));
}

static struct dwfind_error *parse_unary(struct parser *parser);

/* NOLINTBEGIN(misc-no-recursion): MAX_NESTING bounds it. */

/* After "container_of(". The member may be a path, whose steps hang from this one. */
static struct dwfind_error *parse_container(struct parser *parser)
{
	struct step step = {.kind = STEP_CONTAINER}, first;
	const char *start = parser->at;
	TRY(parse_unary(parser));
	const char *end = parser->at;
	TRY(expect(parser, ","));
	const char *type_start = parser->at;
	TRY(parse_type(parser, &step.type));
	const char *type_end = parser->at;
	TRY(expect(parser, ","));

	struct parser path = *parser;
	path.link = &step.path;
	TRY(parse_member(&path, STEP_DOT, &first));
	TRY(add_step(&path, first, type_start, type_end));
	TRY(parse_suffixes(&path, parser->at));
	parser->at = path.at;
	TRY(expect(parser, ")"));
	return add_step(parser, step, start, end);
}

/* A variable or, to be cast or followed, a register, $retval, $argN or a number. */
static struct dwfind_error *parse_primary(struct parser *parser)
{
	struct argument_request *request = parser->request;
	struct parser call = *parser;
	if (accept_word(&call, "container_of") && accept_sign(&call, "(")) {
		parser->at = call.at;
		return parse_container(parser);
	}
	if (accept_sign(parser, "(")) {
		TRY(parse_unary(parser));
		return expect(parser, ")");
	}
	const char *start = parser->at;
	bool is_register = accept_sign(parser, "%");
	size_t length = word_length(parser) + (size_t)(parser->at - start);
	parser->at = start;
	TRY(take_text(parser, length, "a variable, or a fetch such as %di", &request->variable));
	if (!is_register && *start != '$' && !isdigit((unsigned char)*start))
		return NULL;
	struct fetch fetch;
	TRY_ALLOC(request->raw_base = arena_printf(parser->arena, "%s%s",
						   isdigit((unsigned char)*start) ? "\\" : "",
						   request->variable));
	if (fetch_parse(request->raw_base, &fetch) && fetch.base != FETCH_COMM)
		return NULL;
	request->raw_base = NULL;
	return isdigit((unsigned char)*start)
		       ? NULL
		       : syntax_error(parser->text, start,
				      "expected %%REG, $retval, $argN or $stack[N]");
}

static struct dwfind_error *parse_unary(struct parser *parser)
{
	struct step step = {.kind = STEP_CAST};
	if (++parser->depth > MAX_NESTING)
		return syntax_error(parser->text, parser->at, "it is nested too deeply");
	bool has_prefix = true;
	if (accept_sign(parser, "&")) {
		step.kind = STEP_ADDRESS;
	} else if (accept_sign(parser, "*")) {
		step.kind = STEP_TARGET;
	} else if ((has_prefix = is_at_cast(parser))) {
		TRY(expect(parser, "("));
		TRY(parse_type(parser, &step.type));
		TRY(expect(parser, ")"));
	}
	const char *start = parser->at;
	TRY(has_prefix ? parse_unary(parser) : parse_primary(parser));
	parser->depth--;
	return has_prefix ? add_step(parser, step, start, parser->at)
			  : parse_suffixes(parser, start);
}

/* NOLINTEND(misc-no-recursion) */

struct dwfind_error *expression_parse(const char *text, const char *start, const char *end,
				      struct arena *arena, struct argument_request *request)
{
	struct parser parser = {text, start, end, arena, request, &request->steps, 0};
	TRY(parse_unary(&parser));
	return peek(&parser) ? syntax_error(text, parser.at, "expected '->', '.', '[' or ':'")
			     : NULL;
}
