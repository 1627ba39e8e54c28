#include "source/tokens.h"

#include "base/text.h"

enum directive {
	DIRECTIVE_OTHER,
	DIRECTIVE_IF,
	DIRECTIVE_ELSE, /* Also #elif and its kin. */
	DIRECTIVE_ENDIF,
};

struct directive_line {
	enum directive kind;
	bool is_never_taken; /* Its condition is a plain 0. */
	const char *end;
};

static struct directive_line read_directive(const char *hash)
{
	const char *name = hash + 1 + strspn(hash + 1, BLANKS);
	const char *condition = word_end(name) + strspn(word_end(name), BLANKS);
	struct directive_line line = {DIRECTIVE_OTHER, false, logical_line_end(hash)};
	if (starts_with(name, "if"))
		line.kind = DIRECTIVE_IF;
	else if (starts_with(name, "el"))
		line.kind = DIRECTIVE_ELSE;
	else if (starts_with(name, "endif"))
		line.kind = DIRECTIVE_ENDIF;
	line.is_never_taken =
		*condition == '0' && condition + 1 + strspn(condition + 1, BLANKS) == line.end;
	return line;
}

/* Moves past the #endif of the group that the walk is in, or else past its next live #else. */
static void leave_branch(struct tokens *tokens, bool takes_next_branch)
{
	size_t depth = 0;
	for (const char *hash; (hash = strchr(tokens->end, '#'));) {
		struct directive_line line = read_directive(hash);
		tokens->end = line.end;
		if (!depth && line.kind == DIRECTIVE_ELSE && takes_next_branch &&
		    !line.is_never_taken)
			return;
		if (!depth && line.kind == DIRECTIVE_ENDIF) {
			tokens->conditionals -= tokens->conditionals > 0;
			return;
		}
		depth = depth + (line.kind == DIRECTIVE_IF) - (line.kind == DIRECTIVE_ENDIF);
	}
	tokens->end += strlen(tokens->end);
}

static uint32_t line_at(const struct tokens *tokens, const char *place)
{
	return source_line_number(tokens->source, (size_t)(place - tokens->source->code));
}

/* From the start of a group's first live branch, moves to the one that has code. */
static void take_compiled_branch(struct tokens *tokens)
{
	struct tokens branch = *tokens;
	const char *first_end = NULL;
	bool has_choice = false;
	while (branch.conditionals == tokens->conditionals && *branch.end) {
		const char *start = branch.end;
		has_choice = first_end != NULL;
		leave_branch(&branch, true);
		first_end = first_end ?: branch.end;
		if (line_set_meets(tokens->compiled, line_at(tokens, start) + 1,
				   line_at(tokens, branch.end) - 1)) {
			tokens->end = start;
			return;
		}
	}
	/* Code may leave no row, and `if (x)` needs the statement that one of the branches has. */
	if (!has_choice)
		*tokens = branch;
	else if (first_end > tokens->guessed_until)
		tokens->guessed_until = first_end;
}

static void obey_directive(struct tokens *tokens)
{
	struct directive_line line = read_directive(tokens->token);
	tokens->end = line.end;
	if (line.kind == DIRECTIVE_IF) {
		if (tokens->conditionals < MAX_CONDITIONAL_DEPTH)
			tokens->braces_at_conditional[tokens->conditionals] = tokens->braces;
		size_t depth = ++tokens->conditionals;
		if (line.is_never_taken)
			leave_branch(tokens, true);
		if (tokens->compiled.count && tokens->conditionals == depth)
			take_compiled_branch(tokens);
	} else if (line.kind == DIRECTIVE_ELSE) {
		leave_branch(tokens, false);
	} else if (line.kind == DIRECTIVE_ENDIF) {
		tokens->conditionals -= tokens->conditionals > 0;
	}
}

void tokens_advance(struct tokens *tokens)
{
	tokens->previous_end = tokens->end;
	for (;;) {
		tokens->token = tokens->end + strspn(tokens->end, BLANKS "\r\n\\");
		if (*tokens->token != '#' || tokens->source->language != LANGUAGE_C)
			break;
		obey_directive(tokens);
	}
	tokens->end = word_end(tokens->token);
	if (tokens->end == tokens->token && *tokens->token)
		tokens->end += starts_with(tokens->token, "::") ? 2 : 1;
	tokens->braces += *tokens->token == '{';
	tokens->braces -= *tokens->token == '}' && tokens->braces;
}

struct tokens tokens_from(const struct source_text *source, const char *start)
{
	struct tokens tokens = {.source = source, .end = start, .guessed_until = source->code};
	tokens_advance(&tokens);
	return tokens;
}

bool tokens_abandon_branch(struct tokens *tokens)
{
	if (tokens->conditionals == 0 || tokens->conditionals > MAX_CONDITIONAL_DEPTH)
		return false;
	tokens->braces = tokens->braces_at_conditional[tokens->conditionals - 1];
	leave_branch(tokens, true);
	return true;
}

bool token_is(const struct tokens *tokens, const char *text)
{
	return strlen(text) == (size_t)(tokens->end - tokens->token) &&
	       starts_with(tokens->token, text);
}

uint32_t token_line(const struct tokens *tokens)
{
	return line_at(tokens, tokens->token);
}
