/* Walking a source word by word and sign by sign, through one branch of each #if. */
#ifndef SOURCE_TOKENS_H
#define SOURCE_TOKENS_H

#include "source/source_text.h"

enum {
	MAX_CONDITIONAL_DEPTH = 32,
};

/* In ascending order. */
struct line_set {
	const uint32_t *items;
	size_t count;
};

/* Whether it has a line from `first` to `last`. */
static inline bool line_set_meets(struct line_set lines, uint32_t first, uint32_t last)
{
	size_t at = PARTITION_POINT(i, lines.count, lines.items[i] < first);
	return at < lines.count && lines.items[at] <= last;
}

/* A copy walks on by itself, which is the way to look ahead. */
struct tokens {
	const struct source_text *source;
	const char *token; /* Empty at the end of the source. */
	const char *end;
	const char *previous_end;
	/* If there are any, a branch of an #if is taken where it has one of these lines. */
	struct line_set compiled;
	const char
		*guessed_until; /* The end of a branch that was taken for want of any with code. */
	size_t braces;		/* Open after this token, of those that the walk has met. */
	size_t conditionals;	/* Likewise. */
	size_t braces_at_conditional[MAX_CONDITIONAL_DEPTH];
};

/* Stands on the first token from `start` on, a place in the source's code. */
struct tokens tokens_from(const struct source_text *source, const char *start);
void tokens_advance(struct tokens *tokens);
/*
 * Forgets the branch that the walk is in, as one that was not compiled, and moves to its end.
 * Gives false where the walk has entered none.
 */
bool tokens_abandon_branch(struct tokens *tokens);

bool token_is(const struct tokens *tokens, const char *text);
uint32_t token_line(const struct tokens *tokens);

#endif
