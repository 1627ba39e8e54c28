#include "source/extent.h"

#include "base/text.h"
#include "source/tokens.h"

#include <string.h>

/* A walk from a function's name to its end. */
struct walk {
	struct tokens tokens;
	uint32_t last_code_line;
	size_t indentation;
	bool is_spelt_out;     /* Its name stands in a declarator, so no macro makes it. */
	bool has_initializers; /* A colon has followed the parameters. */
	bool has_old_style_parameters;
	size_t brackets; /* Round and square ones that are open. */
};

static struct tokens peek(const struct walk *walk)
{
	struct tokens next = walk->tokens;
	tokens_advance(&next);
	return next;
}

static bool has_code_ahead(const struct walk *walk)
{
	return token_line(&walk->tokens) < walk->last_code_line;
}

/* Whether the walk stands on a closing brace that is indented no deeper than the declaration. */
static bool lines_up(const struct walk *walk)
{
	const struct tokens *tokens = &walk->tokens;
	return token_is(tokens, "}") &&
	       source_indentation(tokens->source, token_line(tokens)) <= walk->indentation;
}

/* Moves from an opening brace to the one that closes it, or to the end of the source. */
static void skip_braces(struct walk *walk)
{
	struct tokens *tokens = &walk->tokens;
	while (*tokens->token && tokens->braces)
		tokens_advance(tokens);
}

/* Whether the braces just closed were less than the body: an initialiser, a type, a try block. */
static bool more_follows_braces(const struct walk *walk)
{
	struct tokens next = peek(walk);
	if (token_is(&next, "{"))
		return walk->has_initializers || has_code_ahead(walk) ||
		       token_line(&next) == token_line(&walk->tokens);
	if (token_is(&next, ",") || token_is(&next, "."))
		return walk->has_initializers;
	return token_is(&next, "catch") || token_is(&next, ">");
}

/* Before ANSI C, the parameters were declared between the head and the body. */
static bool declares_old_style_parameters(const struct walk *walk)
{
	struct tokens next = walk->tokens;
	char previous = 0;
	for (; *next.token && *next.token != '{' && *next.token != '}'; tokens_advance(&next))
		previous = *next.token;
	return *next.token == '{' && previous == ';';
}

/* Whether a macro, or a closure without braces, has no more to it. */
static bool ends_without_body(const struct walk *walk)
{
	if (walk->is_spelt_out || has_code_ahead(walk))
		return false;
	struct tokens next = peek(walk);
	return token_line(&next) > token_line(&walk->tokens) && !token_is(&next, "{") &&
	       !token_is(&next, "(");
}

/* Takes a closing brace back where code lies below it, and something else explains the brace. */
static bool reopen(struct walk *walk)
{
	if (!has_code_ahead(walk))
		return false;
	/* The branch that holds it was not compiled, or a macro hid the brace that it closes. */
	if (tokens_abandon_branch(&walk->tokens))
		return true;
	walk->tokens.braces = !lines_up(walk);
	return walk->tokens.braces > 0;
}

/* Takes in the token that the walk stands on, and tells whether it is the function's last. */
static bool step(struct walk *walk)
{
	struct tokens *tokens = &walk->tokens;
	char sign = *tokens->token;
	walk->brackets += sign == '(' || sign == '[';
	walk->brackets -= (sign == ')' || sign == ']') && walk->brackets;
	if (tokens->braces || sign == '}') {
		skip_braces(walk);
		return !walk->brackets && !more_follows_braces(walk) && !reopen(walk);
	}
	if (walk->brackets)
		return false;
	walk->has_initializers |= token_is(tokens, ":");
	if (sign == ';' && !walk->has_old_style_parameters) {
		walk->has_old_style_parameters =
			has_code_ahead(walk) && declares_old_style_parameters(walk);
		return !walk->has_old_style_parameters;
	}
	return ends_without_body(walk);
}

/* The function's name on its declaration line, where parameters follow it; else NULL. */
static const char *find_declarator(const struct source_text *source,
				   const struct source_clues *clues)
{
	const char *name = NULL;
	while ((name = source_find_word(source, clues->decl_line, clues->word, clues->word_length,
					name))) {
		struct tokens next = tokens_from(source, name);
		bool is_operator = token_is(&next, "operator");
		tokens_advance(&next);
		if (is_operator || token_is(&next, "(") || token_is(&next, "<") ||
		    token_is(&next, "["))
			return name;
		name += clues->word_length;
	}
	return NULL;
}

/* A lambda or a closure starts in the middle of another function's line. */
static const char *find_closure(const struct source_text *source, uint32_t number)
{
	struct source_line line = source_line(source, number);
	const char *start = source->code + line.start;
	if (source->language == LANGUAGE_GO)
		return source_find_word(source, number, "func", strlen("func"), NULL);
	if (source->language == LANGUAGE_RUST)
		return memchr(start, '|', line.length);
	const char *end = start + line.length;
	for (const char *at = start; (at = memchr(at, '[', (size_t)(end - at))); at++)
		if (at == start || strchr(" \t(,={", at[-1]))
			return at;
	return NULL;
}

/* The line of the `func` above a Go function's first line of code, if it bears the name. */
static uint32_t go_head_line(const struct source_text *source, const struct source_clues *clues)
{
	struct source_clues head = *clues;
	while (head.decl_line > 1 &&
	       !starts_with(source->code + source_line(source, head.decl_line).start, "func "))
		head.decl_line--;
	return clues->word_length && find_declarator(source, &head) ? head.decl_line
								    : clues->decl_line;
}

/* Where the text of a function starts, given its declarator; NULL where a macro makes it. */
static const char *find_head(const struct source_text *source, const struct source_clues *clues,
			     const char *name)
{
	bool may_be_closure = !name && (!clues->word_length || source->language == LANGUAGE_GO);
	return may_be_closure ? find_closure(source, clues->decl_line) : name;
}

const char *function_body(const struct source_text *source, const struct source_clues *clues)
{
	const char *head = find_head(source, clues, find_declarator(source, clues));
	struct walk walk = {
		.tokens = tokens_from(
			source, head ?: source->code + source_line(source, clues->decl_line).start),
	};
	struct tokens *tokens = &walk.tokens;
	for (; *tokens->token && !token_is(tokens, "}"); tokens_advance(tokens)) {
		walk.brackets += token_is(tokens, "(");
		walk.brackets -= token_is(tokens, ")") && walk.brackets;
		walk.has_initializers |= !walk.brackets && token_is(tokens, ":");
		if (!token_is(tokens, "{"))
			continue;
		bool is_initializer =
			walk.has_initializers && !strchr(")}", tokens->previous_end[-1]);
		if (!walk.brackets && !is_initializer)
			return tokens->token;
		skip_braces(&walk);
	}
	return NULL;
}

uint32_t function_head_above(const struct source_text *source, const struct source_clues *clues)
{
	struct source_clues head = *clues;
	for (; head.word_length > 0 && head.decl_line > 0; head.decl_line--) {
		const char *body =
			find_declarator(source, &head) ? function_body(source, &head) : NULL;
		/* A call of the function has no body of its own before the first code. */
		if (body &&
		    source_line_number(source, (size_t)(body - source->code)) <= clues->decl_line)
			return head.decl_line;
		if (head.decl_line < clues->decl_line &&
		    source->code[source_line(source, head.decl_line).start] == '}')
			break;
	}
	return 0;
}

bool function_ends_above(const struct source_text *source, uint32_t decl_line, uint32_t line)
{
	/* Some write the cases of a long switch with no indentation, so the braces must match too.
	 */
	ptrdiff_t open = 0;
	for (uint32_t number = decl_line; number + 1 < line && number < source_line_count(source);
	     number++) {
		struct source_line text = source_line(source, number);
		const char *start = source->code + text.start;
		for (size_t i = 0; i < text.length; i++)
			open += (start[i] == '{') - (start[i] == '}');
		if (*start == '}' && open <= 0 && source_indentation(source, number + 1) == 0 &&
		    source->code[source_line(source, number + 1).start] != '#')
			return true;
	}
	return false;
}

static uint32_t end_from_declaration(const struct source_text *source,
				     const struct source_clues *clues)
{
	const char *name = find_declarator(source, clues);
	const char *start = find_head(source, clues, name);
	bool is_written_out = start != NULL;
	if (!start)
		start = source->code + source_line(source, clues->decl_line).start;

	struct walk walk = {
		.tokens = tokens_from(source, start),
		.last_code_line = clues->last_code_line,
		.indentation = source_indentation(source, clues->decl_line),
		.is_spelt_out = name != NULL,
	};
	/* Older Go records no declaration line, and a closure's first may be in its body. */
	walk.tokens.braces += source->language == LANGUAGE_GO && !is_written_out;
	while (*walk.tokens.token && !step(&walk))
		tokens_advance(&walk.tokens);
	uint32_t end = *walk.tokens.token ? token_line(&walk.tokens) : 0;
	/* Code below a plain end is another function's, which the compiler merged with this one. */
	bool is_plain = is_written_out && lines_up(&walk) &&
			clues->last_code_line <= source_line_count(source);
	return is_plain || end > clues->last_code_line ? end : clues->last_code_line;
}

uint32_t function_end_line(const struct source_text *source, const struct source_clues *clues)
{
	if (source->language == LANGUAGE_BRACELESS || !clues->decl_line)
		return clues->last_code_line;
	struct source_clues head = *clues;
	if (source->language == LANGUAGE_GO && clues->decl_line <= source_line_count(source))
		head.decl_line = go_head_line(source, clues);
	return end_from_declaration(source, &head);
}
