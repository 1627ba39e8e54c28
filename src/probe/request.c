#include "probe/request.h"

#include "base/syntax.h"
#include "probe/expression_grammar.h"
#include "probe/names.h"

#include <ctype.h>

static const char spaces[] = " \t\n\v\f\r";

struct parser {
	const char *text;
	struct arena *arena;
};

/* The text from `start` up to `end`. */
struct span {
	const char *start;
	const char *end;
};

static size_t span_length(struct span span)
{
	return (size_t)(span.end - span.start);
}

static const char *span_find(struct span span, char wanted)
{
	return memchr(span.start, wanted, span_length(span));
}

static struct dwfind_error *copy_span(const struct parser *parser, struct span span,
				      const char **copy)
{
	TRY_ALLOC(*copy = arena_strndup(parser->arena, span.start, span_length(span)));
	return NULL;
}

static struct dwfind_error *parse_name(const struct parser *parser, struct span span,
				       const char *role, size_t limit, const char **name)
{
	TRY(copy_span(parser, span, name));
	if (!name_is_valid(*name))
		return syntax_error(parser->text, span.start,
				    "%s name takes letters, digits and '_', and no digit first",
				    role);
	if (span_length(span) > limit)
		return syntax_error(parser->text, span.start + limit,
				    "%s name takes at most %zu characters", role, limit);
	return NULL;
}

/* The '=' that ends [GROUP:]EVENT, or NULL. That of "operator<=" belongs to the function. */
static const char *find_event_end(const char *start)
{
	const char *end = start + strcspn(start, "=;@+%\\(\"' \t");
	const char *word_end = end;
	while (word_end > start && ispunct((unsigned char)word_end[-1]) && word_end[-1] != '_')
		word_end--;
	const char *word = word_end;
	while (word > start && (isalnum((unsigned char)word[-1]) || word[-1] == '_'))
		word--;
	bool is_operator = word + strlen("operator") == word_end && starts_with(word, "operator");
	return *end == '=' && !is_operator ? end : NULL;
}

static struct dwfind_error *parse_event(const struct parser *parser, struct span span,
					struct probe_request *request)
{
	const char *colon = span_find(span, ':');
	if (colon) {
		TRY(parse_name(parser, (struct span){span.start, colon}, "a group's",
			       TRACEFS_MAX_EVENT_NAME, &request->group));
		span.start = colon + 1;
	}
	return parse_name(parser, span, "an event's", TRACEFS_MAX_EVENT_NAME, &request->event);
}

/* Whether it starts like a fetch, and not like $retval->next. */
static bool is_raw(struct span span)
{
	if (span.start == span.end || !strchr("%$@+-\\", *span.start))
		return false;
	const char *end = span.start + 1;
	while (end < span.end && is_word_character(*end))
		end++;
	return !strchr("%$", *span.start) || end == span.end ||
	       (*end != '[' && *end != '.' && !starts_with(end, "->"));
}

static struct dwfind_error *parse_expression(const struct parser *parser, struct span span,
					     struct argument_request *argument)
{
	struct fetch fetch;
	TRY(copy_span(parser, span, &argument->expression));
	if (strcmp(argument->expression, "$params") == 0 ||
	    strcmp(argument->expression, "$arg*") == 0)
		argument->kind = REQUEST_PARAMETERS;
	else if (strcmp(argument->expression, "$vars") == 0)
		argument->kind = REQUEST_LOCALS;
	else if (!is_raw(span))
		return expression_parse(parser->text, span.start, span.end, parser->arena,
					argument);
	else if (fetch_parse(argument->raw_base = argument->expression, &fetch))
		argument->kind = REQUEST_RAW;
	else
		return syntax_error(parser->text, span.start,
				    "expected $params, $vars, or a fetch: %%REG, $retval, $argN, "
				    "$stack[N], $comm, @ADDRESS, @SYMBOL, \\NUMBER, or up to %d of "
				    "+OFFSET(...)",
				    TRACEFS_MAX_DEREFERENCES);
	return NULL;
}

static struct dwfind_error *parse_cast(const struct parser *parser, struct span span,
				       struct fetch_type *cast)
{
	const char *text;
	TRY(copy_span(parser, span, &text));
	if (fetch_type_parse(text, cast))
		return NULL;
	return syntax_error(
		parser->text, span.start,
		"expected a type: u, s or x with 8, 16, 32 or 64; char, string, ustring, symbol, "
		"symstr, %%pd, %%pD, bWIDTH@OFFSET/SIZE; or an array of up to %d, such as x8[16]",
		TRACEFS_MAX_ARRAY);
}

static bool strip_user(struct span *span)
{
	size_t length = strlen("@user");
	if (span_length(*span) <= length || !starts_with(span->end - length, "@user") ||
	    is_raw(*span))
		return false;
	span->end -= length;
	return true;
}

/* The ':' before TYPE, or NULL. A "::" before a name is part of a variable's. */
static const char *find_cast(struct span span)
{
	const char *colon = span_find(span, ':');
	while (colon && span.end - colon > 2 && colon[1] == ':' && is_word_character(colon[2]))
		colon = span_find((struct span){colon + 2, span.end}, ':');
	return colon;
}

static struct dwfind_error *parse_argument(const struct parser *parser, struct span span,
					   struct argument_request *argument)
{
	const char *start = span.start;
	const char *equals = span_find(span, '=');
	if (equals) {
		TRY(parse_name(parser, (struct span){start, equals}, "an argument's",
			       TRACEFS_MAX_ARGUMENT_NAME, &argument->name));
		span.start = equals + 1;
	}
	argument->is_user = strip_user(&span);
	const char *colon = find_cast(span);
	if (colon) {
		TRY(parse_cast(parser, (struct span){colon + 1, span.end}, &argument->cast));
		span.end = colon;
		argument->is_user |= strip_user(&span);
	}
	TRY(parse_expression(parser, span, argument));
	if (argument->kind >= REQUEST_PARAMETERS && (equals || colon))
		return syntax_error(parser->text, equals ? start : colon,
				    "%s takes neither a name nor a type", argument->expression);
	return NULL;
}

struct dwfind_error *argument_parse(const char *text, const char *start, const char *end,
				    struct arena *arena, struct argument_request *argument)
{
	return parse_argument(&(struct parser){text, arena}, (struct span){start, end}, argument);
}

/* Spaces inside brackets do not end an argument. The brackets of a quoted text are only text. */
static const char *argument_end(const char *at)
{
	bool is_quoted = false;
	for (int depth = 0; *at && (!strchr(spaces, *at) || depth > 0); at++) {
		is_quoted ^= *at == '"';
		depth += is_quoted ? 0 : (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
	}
	return at;
}

static struct dwfind_error *parse_arguments(const struct parser *parser, const char *at,
					    struct probe_request *request)
{
	struct argument_request *arguments =
		ARENA_NEW(parser->arena, struct argument_request, TRACEFS_MAX_ARGUMENTS);
	TRY_ALLOC(request->arguments = arguments);
	while (*(at += strspn(at, spaces))) {
		if (starts_with(at, "if") && (strchr(spaces, at[2]) || at[2] == '(')) {
			request->condition = at + strlen("if");
			break;
		}
		if (request->argument_count == TRACEFS_MAX_ARGUMENTS)
			return syntax_error(parser->text, at, "tracefs takes at most %d arguments",
					    TRACEFS_MAX_ARGUMENTS);
		struct span word = {at, argument_end(at)};
		TRY(parse_argument(parser, word, &arguments[request->argument_count++]));
		at = word.end;
	}
	return NULL;
}

struct dwfind_error *probe_request_parse(struct dwfind_target *target, const char *text,
					 struct arena *arena, struct probe_request *request)
{
	TRY_ALLOC(text = arena_strdup(arena, text));
	const struct parser parser = {text, arena};
	const char *at = text + strspn(text, spaces);
	const char *equals = find_event_end(at);
	*request = (struct probe_request){.text = text};
	if (equals) {
		TRY(parse_event(&parser, (struct span){at, equals}, request));
		at = equals + 1;
	}
	const char *end = point_end(at);
	const char *point;
	TRY(copy_span(&parser, (struct span){at, end}, &point));
	TRY(point_parse(target, point, arena, &request->point));
	return parse_arguments(&parser, end, request);
}
