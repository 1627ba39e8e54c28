#include "find/names/type_spelling.h"

#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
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
	bool may_have_globs;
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

/* The template argument that the reader is at the start of. */
static struct slice argument_at(const struct reader *reader)
{
	const char *start = reader->at;
	while (start < reader->end && *start == ' ')
		start++;
	const char *at = start;
	while (at < reader->end && *at != ',' && *at != '>')
		at = strchr("<([{", *at) ? bracket_end(at, reader->end) : at + 1;
	while (at > start && at[-1] == ' ')
		at--;
	return (struct slice){start, (size_t)(at - start)};
}

/* A star is a wildcard only where it cannot make a pointer: *, std::*, rgw_* or *Bucket. */
static bool is_glob_argument(struct slice argument)
{
	const char *end = argument.start + argument.length;
	for (const char *at = argument.start; at < end;
	     at = strchr("<([{", *at) ? bracket_end(at, end) : at + 1) {
		struct slice rest = {at + 1, (size_t)(end - at - 1)};
		if (*at == '?')
			return true;
		if (*at != '*' || slice_starts_with(rest, "const") ||
		    slice_starts_with(rest, "mut ") || slice_starts_with(rest, "volatile"))
			continue;
		if (at == argument.start || strchr(":_", at[-1]) ||
		    (rest.length > 0 && is_word_character(at[1])))
			return true;
	}
	return false;
}

/* Like a name, a glob may leave out outer scopes. */
static bool glob_matches(struct slice glob, struct slice recorded)
{
	AUTO_FREE char *pattern = strndup(glob.start, glob.length);
	AUTO_FREE char *type = strndup(recorded.start, recorded.length);
	if (!pattern || !type)
		return false;
	struct name_parts parts;
	name_split(slice_of(type), &parts);
	for (size_t i = 0; i < parts.count; i++)
		if (fnmatch(pattern, parts.items[i].base.start, 0) == 0)
			return true;
	return false;
}

/* At the start of an argument in both lists: passes it if it is a glob. False where that fails. */
static bool pass_glob(struct reader *want, struct reader *have)
{
	if (!want->may_have_globs)
		return true;
	struct slice glob = argument_at(want);
	if (!is_glob_argument(glob))
		return true;
	struct slice recorded = argument_at(have);
	want->at = glob.start + glob.length;
	have->at = recorded.start + recorded.length;
	return glob_matches(glob, recorded);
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
	want.may_have_globs = typed.length > 0 && (memchr(typed.start, '*', typed.length) ||
						   memchr(typed.start, '?', typed.length));
	struct slice wanted = next_token(&want);
	struct slice had = next_token(&have);
	bool follows_type = false;
	while (wanted.length > 0) {
		bool ends_parameter = want.depth <= 1 && (slice_is(had, ",") || slice_is(had, ")"));
		if (same(wanted, had)) {
			follows_type = have.is_in_type;
			if ((slice_is(had, "<") ||
			     (slice_is(had, ",") && (want.depth > 1 || *typed.start == '<'))) &&
			    !pass_glob(&want, &have))
				return false;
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
