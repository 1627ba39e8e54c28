#include "source/language.h"

#include "base/text.h"

#include <stdint.h>

enum {
	MAX_RAW_DELIMITER = 16, /* In C++. */
	MAX_RAW_HASHES = 255,	/* In Rust. */
};

/* Each ending stands between spaces. */
static const char *const endings[] = {
	[LANGUAGE_C] =
		(" c h i cc cp cpp cxx c++ C hh hpp hxx h++ H ii tcc ipp tpp inl inc def cppm ixx"
		 " cu cuh m mm d zig swift y yy l ll "),
	[LANGUAGE_RUST] = " rs ",
	[LANGUAGE_GO] = " go ",
	[LANGUAGE_BRACELESS] = " s S asm f F f90 F90 adb ads pas pyx ",
};

bool language_of_ending(const char *ending, size_t length, enum source_language *language)
{
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		for (const char *space = endings[i]; space[1]; space = strchr(space + 1, ' ')) {
			if (strcspn(space + 1, " ") == length &&
			    memcmp(space + 1, ending, length) == 0) {
				*language = (enum source_language)i;
				return true;
			}
		}
	}
	return false;
}

enum source_language language_of_path(const char *path)
{
	enum source_language language = LANGUAGE_C;
	const char *dot = strrchr(path, '.');
	if (dot)
		language_of_ending(dot + 1, strlen(dot + 1), &language);
	return language;
}

static bool ends_line(char character)
{
	return character == '\n' || character == '\r';
}

static const char *after_escape(const char *backslash)
{
	if (starts_with(backslash, "\\\r\n"))
		return backslash + 3;
	return backslash + (backslash[1] ? 2 : 1);
}

static const char *after_text(const char *at, const char *closer)
{
	const char *found = strstr(at, closer);
	return found ? found + strlen(closer) : at + strlen(at);
}

static const char *line_comment_end(const char *at, enum source_language language)
{
	while (*at && !ends_line(*at))
		at = language == LANGUAGE_C && *at == '\\' && ends_line(at[1]) ? after_escape(at)
									       : at + 1;
	return at;
}

static const char *nested_comment_end(const char *at)
{
	size_t depth = 0;
	do {
		bool opens = at[0] == '/' && at[1] == '*';
		bool closes = at[0] == '*' && at[1] == '/';
		depth = depth + opens - closes;
		at += opens || closes ? 2 : 1;
	} while (depth && *at);
	return at;
}

/* A quote that its line does not close is prose, as under "#if 0", and hides nothing. */
static const char *quoted_end(const char *quote, bool spans_lines)
{
	const char *at = quote + 1;
	while (*at && *at != *quote && (spans_lines || !ends_line(*at)))
		at = *at == '\\' ? after_escape(at) : at + 1;
	return *at == *quote ? at + 1 : quote + 1;
}

/* 'x' and '\n' are characters, while 'a is a lifetime or a label. */
static const char *rust_character_end(const char *quote)
{
	if (quote[1] == '\\')
		return quoted_end(quote, false);
	const char *at = quote[1] ? quote + 2 : quote + 1;
	while ((*at & 0xc0) == 0x80)
		at++;
	return *at == '\'' ? at + 1 : quote + 1;
}

/* Of R"delimiter(...)delimiter", given what follows the R; NULL where it is no raw string. */
static const char *cxx_raw_string_end(const char *quote)
{
	size_t length = *quote == '"' ? strcspn(quote + 1, "() \\\r\n") : SIZE_MAX;
	if (length > MAX_RAW_DELIMITER || quote[1 + length] != '(')
		return NULL;
	char closer[MAX_RAW_DELIMITER + sizeof(")\"")] = ")";
	memcpy(closer + 1, quote + 1, length);
	closer[1 + length] = '"';
	return after_text(quote + 1 + length, closer);
}

/* The same for r#"..."#. */
static const char *rust_raw_string_end(const char *hashes)
{
	size_t count = strspn(hashes, "#");
	if (count > MAX_RAW_HASHES || hashes[count] != '"')
		return NULL;
	char closer[MAX_RAW_HASHES + sizeof("\"")] = "\"";
	memset(closer + 1, '#', count);
	return after_text(hashes + count + 1, closer);
}

static bool is_one_of(const char *word, const char *end, const char *const *words)
{
	for (; *words; words++)
		if (strlen(*words) == (size_t)(end - word) && starts_with(word, *words))
			return true;
	return false;
}

/* The end of the raw string that the word from `word` to `end` starts, or NULL. */
static const char *raw_string_end(const char *word, const char *end, enum source_language language)
{
	static const char *const cxx_prefixes[] = {"R", "LR", "uR", "UR", "u8R", NULL};
	static const char *const rust_prefixes[] = {"r", "br", "cr", NULL};
	if (*end != '"' && *end != '#')
		return NULL;
	if (language == LANGUAGE_C && is_one_of(word, end, cxx_prefixes))
		return cxx_raw_string_end(end);
	if (language == LANGUAGE_RUST && is_one_of(word, end, rust_prefixes))
		return rust_raw_string_end(end);
	return NULL;
}

/* The apostrophes of 1'000'000 open nothing. */
static const char *number_end(const char *at)
{
	for (at = word_end(at); *at == '\'' && isxdigit((unsigned char)at[1]);)
		at = word_end(at + 1);
	return at;
}

/* The end of the comment or literal that starts at `at`, or NULL. */
static const char *noise_end(const char *at, enum source_language language)
{
	bool is_rust = language == LANGUAGE_RUST;
	switch (*at) {
	case '/':
		if (at[1] == '*')
			return is_rust ? nested_comment_end(at) : after_text(at + 2, "*/");
		return at[1] == '/' ? line_comment_end(at, language) : NULL;
	case '"':
		return quoted_end(at, is_rust);
	case '\'':
		return is_rust ? rust_character_end(at) : quoted_end(at, false);
	case '`':
		return language == LANGUAGE_GO ? after_text(at + 1, "`") : NULL;
	default:
		return NULL;
	}
}

void blank_all_but_code(char *text, enum source_language language)
{
	for (char *at = text; *at;) {
		const char *code_end = isdigit((unsigned char)*at) ? number_end(at) : word_end(at);
		const char *end = code_end > at ? raw_string_end(at, code_end, language)
						: noise_end(at, language);
		if (!end)
			at += code_end > at ? code_end - at : 1;
		for (; end && at < end; at++)
			if (!ends_line(*at))
				*at = ' ';
	}
}

const char *logical_line_end(const char *at)
{
	for (;;) {
		const char *end = at + strcspn(at, "\r\n");
		const char *last = end;
		while (last > at && strchr(BLANKS, last[-1]))
			last--;
		if (!*end || last == at || last[-1] != '\\')
			return end;
		at = end + (starts_with(end, "\r\n") ? 2 : 1);
	}
}
