#include "points/query/spelling.h"

#include "base/symbol_spelling.h"
#include "find/names/name_parts.h"
#include "source/language.h"

/* Longer ones first. "()" and "[]" pass as brackets. */
static const char *const operator_signs[] = {
	"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
	"--",  "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "->", "+",  "-",  "*",
	"/",   "%",   "&",   "|",   "^",  "~",	"!",  "=",  "<",  ">",	",",
};

/* What may follow a space in a signature, or in the type of a conversion operator. */
static const char *const qualifiers[] = {"const", "volatile", "noexcept", "&&", "&"};
static const char *const type_words[] = {"const", "volatile", "unsigned", "signed", "char", "short",
					 "int",	  "long",     "double",	  "*",	    "&",    "[]"};

/* The end of the first of `words` that stands at `at` with no letter or digit after it; or NULL. */
static const char *match_word(const char *at, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (starts_with(at, words[i]) && !is_word_character(at[strlen(words[i])]))
			return at + strlen(words[i]);
	return NULL;
}

static const char *skip_spaces(const char *at)
{
	return at + strspn(at, " ");
}

/* `at` follows the word "operator". In "operator+4" the sign is the grammar's, not the name's. */
static const char *operator_end(const char *at, bool *names_type)
{
	const char *next = skip_spaces(at);
	const char *sign_end = match_word(next, operator_signs, COUNT_OF(operator_signs));
	if (sign_end)
		return starts_with(sign_end, " <") ? sign_end + 1 : sign_end;
	*names_type = next > at;
	return next;
}

/* What follows the word after a space, where that word still belongs to the name; else NULL. */
static const char *continuation_end(const char *space, bool has_signature, bool names_type)
{
	const char *word = skip_spaces(space);
	/* As in Go's type:.eq.struct { n int }, or in operator void (*)(). */
	if (*word == '{' || (names_type && starts_with(word, "(*)")))
		return word;
	if (has_signature)
		return match_word(word, qualifiers, COUNT_OF(qualifiers));
	return names_type ? match_word(word, type_words, COUNT_OF(type_words)) : NULL;
}

/* As in Go's gopkg.in/yaml%2ev3.Marshal. */
static bool is_percent_escape(const char *at)
{
	return at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]) &&
	       !starts_with(at, "%call");
}

const char *function_name_end(const char *start, const char **unclosed)
{
	static const char keyword[] = "operator";
	bool has_signature = false;
	bool names_type = false;
	*unclosed = NULL;
	if (quoted_end(start))
		return quoted_end(start);
	for (const char *at = start + special_prefix_length(start), *next;; at = next) {
		bool starts_word = at == start || !is_word_character(at[-1]);
		next = at + 1;
		if (*at == '\\' && at[1]) {
			next = at + 2;
		} else if (at == start && starts_go_symbol(at)) {
			next = strchr(at, ':') + 1;
		} else if (starts_with(at, "::") && !isdigit((unsigned char)at[2])) {
			next = at + 2;
			has_signature = false;
		} else if (!*at || (strchr(":;@+%", *at) && !is_percent_escape(at))) {
			return at;
		} else if (starts_word && starts_with(at, keyword)) {
			next = operator_end(at + strlen(keyword), &names_type);
		} else if (strchr("([{<", *at) && !*unclosed) {
			const char *past_end = at + strlen(at) + 1;
			const char *end = bracket_end(at, past_end);
			*unclosed = end < past_end ? NULL : at;
			next = end < past_end ? end : next;
			has_signature = *at == '(';
		} else if (isspace((unsigned char)*at)) {
			next = continuation_end(at, has_signature, names_type);
			if (!next)
				return at;
		}
	}
}

/* A plus starts an offset in "a.c+12", but not in "c++/12/vector" or "a+1.c". */
static bool starts_offset(const char *at)
{
	if (*at != '+' || !isdigit((unsigned char)at[1]))
		return false;
	char after = at[strcspn(at, "./:;@")];
	return after != '.' && after != '/';
}

const char *file_name_end(const char *start)
{
	if (quoted_end(start))
		return quoted_end(start);
	const char *at = start;
	for (; *at && (!strchr(":;@%", *at) || is_percent_escape(at)) && !starts_offset(at); at++)
		at += *at == '\\' && at[1];
	return at;
}

bool looks_like_file(const char *start, const char *end)
{
	if (quoted_end(start) == end)
		return looks_like_file(start + 1, end - 1);
	if (*start == '/' || starts_with(start, "./") || starts_with(start, "../"))
		return true;
	const char *slash = memrchr(start, '/', (size_t)(end - start));
	const char *base = slash ? slash + 1 : start;
	const char *dot = memrchr(base, '.', (size_t)(end - base));
	enum source_language language;
	if (dot)
		return dot > base && dot[-1] != '\\' &&
		       language_of_ending(dot + 1, (size_t)(end - dot - 1), &language);
	return slash && (is_word_character(*base) || *base == '*');
}
