#include "find/names/type_spelling.h"

#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum {
	MAX_DEPTH = 64, /* The bits of `pending_const`. */
};

/* Reads the tokens of a type in the demangler's order, where const follows what it qualifies. */
struct reader {
	const char *at;
	const char *end;
	unsigned depth;
	uint64_t pending_const; /* A bit for each depth. */
	bool is_in_type;
	bool drops_const;
};

static struct slice raw_token(struct reader *reader)
{
	while (reader->at < reader->end && *reader->at == ' ')
		reader->at++;
	const char *start = reader->at;
	while (reader->at < reader->end && is_word_character(*reader->at))
		reader->at++;
	if (reader->at == start && start < reader->end)
		reader->at++;
	return (struct slice){start, (size_t)(reader->at - start)};
}

static bool skip_qualifier(struct reader *reader, struct slice token)
{
	static const char anonymous[] = "(anonymous namespace)::";
	struct slice rest = {token.start, (size_t)(reader->end - token.start)};
	struct slice after = {reader->at, (size_t)(reader->end - reader->at)};
	if (slice_starts_with(rest, anonymous))
		reader->at = token.start + strlen(anonymous);
	else if (token.length > 0 && is_word_character(*token.start) &&
		 slice_starts_with(after, "::"))
		reader->at += strlen("::");
	else
		return slice_is(token, ":") || slice_is(token, "struct") ||
		       slice_is(token, "class") || slice_is(token, "union") ||
		       slice_is(token, "enum");
	return true;
}

/* "long unsigned int" and "unsigned long" give one token. Other words are left as they are. */
static struct slice integer_type(struct reader *reader, struct slice first)
{
	static const char *const names[2][4] = {
		{"int", "long", "long long", "short"},
		{"unsigned int", "unsigned long", "unsigned long long", "unsigned short"},
	};
	enum {
		PLAIN,
		LONG,
		LONG_LONG,
		SHORT
	} size = PLAIN;
	bool is_unsigned = false;
	struct reader ahead = *reader;
	for (struct slice word = first;; word = raw_token(&ahead)) {
		if (slice_is(word, "unsigned"))
			is_unsigned = true;
		else if (slice_is(word, "long"))
			size = size == PLAIN ? LONG : LONG_LONG;
		else if (slice_is(word, "short"))
			size = SHORT;
		else if (!slice_is(word, "int"))
			return word.start == first.start ? first
							 : slice_of(names[is_unsigned][size]);
		reader->at = ahead.at;
	}
}

static struct slice without_literal_suffix(struct slice token)
{
	while (isdigit((unsigned char)*token.start) &&
	       strchr("ulUL", token.start[token.length - 1]))
		token.length--;
	return token;
}

static struct slice next_token(struct reader *reader)
{
	uint64_t here = UINT64_C(1) << reader->depth % MAX_DEPTH;
	struct slice token;
	for (;;) {
		token = raw_token(reader);
		if (slice_is(token, "const") && reader->drops_const)
			continue;
		if (slice_is(token, "const") && !reader->is_in_type)
			reader->pending_const |= here;
		else if (!skip_qualifier(reader, token))
			break;
	}
	if (token.length == 0)
		return token;
	if (is_word_character(*token.start)) {
		reader->is_in_type = true;
		return integer_type(reader, without_literal_suffix(token));
	}
	if (*token.start != '<' && (reader->pending_const & here)) {
		reader->pending_const &= ~here;
		reader->at = token.start;
		return slice_of("const");
	}
	reader->is_in_type = !strchr("<(,", *token.start);
	if (strchr("<(", *token.start))
		reader->depth++;
	else if (strchr(">)", *token.start) && reader->depth > 0)
		reader->depth--;
	return token;
}

/* Reads on to the bracket that closes the list at `depth`. */
static struct slice skip_list(struct reader *reader, unsigned depth)
{
	struct slice token;
	do
		token = next_token(reader);
	while (token.length > 0 && reader->depth >= depth);
	return token;
}

static bool same(struct slice a, struct slice b)
{
	return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* After "long" or "unsigned", these go on with the type, and are not a parameter's name. */
static bool is_type_keyword(struct slice word)
{
	return slice_is(word, "char") || slice_is(word, "double") || slice_is(word, "__int128");
}

static bool lists_match(struct slice typed, struct slice recorded, bool drops_const)
{
	if (recorded.length == 0)
		return typed.length == 0;
	if (slice_is(typed, "(void)"))
		typed = slice_of("()");
	struct reader want = {
		.at = typed.start, .end = typed.start + typed.length, .drops_const = drops_const};
	struct reader have = {.at = recorded.start,
			      .end = recorded.start + recorded.length,
			      .drops_const = drops_const};
	struct slice wanted = next_token(&want);
	struct slice had = next_token(&have);
	bool follows_type = false;
	while (wanted.length > 0) {
		bool ends_parameter = want.depth <= 1 && (slice_is(had, ",") || slice_is(had, ")"));
		if (same(wanted, had)) {
			follows_type = have.is_in_type;
			had = next_token(&have);
		} else if (slice_is(wanted, "string") && slice_is(had, "basic_string")) {
			next_token(&have);
			skip_list(&have, have.depth);
			follows_type = true;
			had = next_token(&have);
		} else if (slice_is(wanted, ">") && slice_is(had, ",")) {
			had = skip_list(&have, have.depth);
			continue;
		} else if (slice_is(had, "<") && follows_type) {
			skip_list(&have, have.depth);
			had = next_token(&have);
			continue;
		} else if (!ends_parameter || !follows_type || !is_word_character(*wanted.start) ||
			   is_type_keyword(wanted)) {
			return false;
		}
		wanted = next_token(&want);
	}
	return had.length == 0;
}

bool types_match(struct slice typed, struct slice recorded)
{
	return lists_match(typed, recorded, false);
}

bool types_match_but_for_const(struct slice typed, struct slice recorded)
{
	return lists_match(typed, recorded, true);
}
