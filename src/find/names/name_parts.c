#include "find/names/name_parts.h"

#include "base/text.h"

#include <string.h>

static const char operator_word[] = "operator";

struct slice slice_of(const char *string)
{
	return (struct slice){string, strlen(string)};
}

static struct slice between(const char *start, const char *end)
{
	return (struct slice){start, (size_t)(end - start)};
}

bool slice_starts_with(struct slice slice, const char *prefix)
{
	return slice.length >= strlen(prefix) && memcmp(slice.start, prefix, strlen(prefix)) == 0;
}

bool slice_is(struct slice slice, const char *string)
{
	return slice.length == strlen(string) && slice_starts_with(slice, string);
}

bool is_operator_name(struct slice base)
{
	size_t length = strlen(operator_word);
	return base.length > length && slice_starts_with(base, operator_word) &&
	       !is_word_character(base.start[length]);
}

const char *bracket_end(const char *open, const char *end)
{
	/* Inside other brackets, < and > may compare, so only the outermost kind is counted there.
	 */
	size_t angles = 0;
	size_t others = 0;
	for (const char *at = open; at < end; at++) {
		if (*at == '\\' && at + 1 < end && at[1])
			at++;
		else if (*at == '(' || *at == '[' || *at == '{')
			others++;
		else if ((*at == ')' || *at == ']' || *at == '}') && others > 0)
			others--;
		else if (*at == '<' && others == 0)
			angles++;
		else if (*at == '>' && others == 0 && angles > 0 && at[-1] != '-')
			angles--;
		if (angles == 0 && others == 0)
			return at + 1;
	}
	return end;
}

static const char *skip_spaces(const char *at, const char *end)
{
	while (at < end && *at == ' ')
		at++;
	return at;
}

static const char *operator_end(const char *at, const char *end)
{
	static const char *const longest_first[] = {
		"->*", "<<=", ">>=", "<=>", "()", "[]", "->", "<<", ">>", "<=", ">=", "==", "!=",
		"&&",  "||",  "++",  "--",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
	at = skip_spaces(at + strlen(operator_word), end);
	/* A conversion, new, delete or a literal runs up to its parameters. */
	if (at < end && (is_word_character(*at) || *at == '"')) {
		while (at < end && *at != '(' && !slice_starts_with(between(at, end), "[abi:"))
			at = *at == '<' ? bracket_end(at, end) : at + 1;
		return at;
	}
	for (size_t i = 0; i < COUNT_OF(longest_first); i++) {
		const char *after = at + strlen(longest_first[i]);
		/* In operator<<int>, the second < opens the arguments. */
		if (slice_starts_with(between(at, end), longest_first[i]) &&
		    !(after < end && at[1] == '<' && is_word_character(*after)))
			return after;
	}
	return at < end ? at + 1 : end;
}

static bool is_separator(const char *at, const char *end)
{
	return slice_starts_with(between(at, end), "::");
}

static const char *base_end(const char *at, const char *end)
{
	if (is_operator_name(between(at, end)))
		return operator_end(at, end);
	if (at < end && strchr("<({", *at))
		return bracket_end(at, end);
	while (at < end && *at != '<' && *at != '(' && !is_separator(at, end) &&
	       !slice_starts_with(between(at, end), "[abi:"))
		at++;
	return at;
}

static const char *read_part(const char *start, const char *end, struct name_part *part)
{
	const char *at = base_end(start, end);
	*part = (struct name_part){.base = between(start, at)};
	while (part->base.length > 0 && start[part->base.length - 1] == ' ')
		part->base.length--;
	while (slice_starts_with(between(at, end), "[abi:"))
		at = bracket_end(at, end);
	/* Rust writes f::<T>, but slice::<impl [T]> is a scope. GCC calls a constructor <lambda>.
	 */
	if (slice_starts_with(between(at, end), "::<") &&
	    !slice_starts_with(between(at, end), "::<impl ") &&
	    !slice_starts_with(between(at, end), "::<lambda>"))
		at += strlen("::");
	at = skip_spaces(at, end);
	if (at < end && *at == '<')
		part->arguments = between(at, bracket_end(at, end));
	at = skip_spaces(at + part->arguments.length, end);
	if (at < end && *at == '(')
		part->parameters = between(at, bracket_end(at, end));
	const char *rest = at + part->parameters.length;
	for (at = rest; at < end && !is_separator(at, end);)
		at = *at == '(' ? bracket_end(at, end) : at + 1;
	part->qualifiers = between(rest, at);
	return at;
}

void name_split(struct slice name, struct name_parts *parts)
{
	const char *at = name.start;
	const char *end = at + name.length;
	parts->is_absolute = is_separator(at, end);
	parts->count = 0;
	do {
		if (is_separator(at, end))
			at += strlen("::");
		if (parts->count == MAX_NAME_PARTS - 1) {
			parts->items[parts->count++] = (struct name_part){.base = between(at, end)};
			return;
		}
		at = read_part(at, end, &parts->items[parts->count++]);
	} while (at < end);
}

size_t special_prefix_length(const char *name)
{
	static const char *const prefixes[] = {
		"non-virtual thunk to ",     "virtual thunk to ",      "covariant return thunk to ",
		"TLS wrapper function for ", "TLS init function for ", "transaction clone for ",
		"non-transaction clone for "};
	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (starts_with(name, prefixes[i]))
			return strlen(prefixes[i]);
	return 0;
}

const char *quoted_end(const char *start)
{
	if (*start != '"' && *start != '\'')
		return NULL;
	const char *at = start + 1;
	for (; *at && *at != *start; at++)
		at += *at == '\\' && at[1];
	return *at && at > start + 1 ? at + 1 : NULL;
}

char *unescaped_name(const char *start, const char *end, struct arena *arena)
{
	if (quoted_end(start) == end) {
		start++;
		end--;
	}
	char *name = ARENA_NEW(arena, char, (size_t)(end - start) + 1);
	for (char *out = name; name && start < end; *out++ = *start++) {
		if (*start != '\\' || start + 1 == end)
			continue;
		if (strchr("*?[]\\", start[1]))
			*out++ = '\\';
		start++;
	}
	return name;
}
