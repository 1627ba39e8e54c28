#include "source/macros.h"

#include "source/language.h"

static int compare_words(const char *a, const char *b)
{
	size_t length = (size_t)(word_end(a) - a);
	return ORDER(length, (size_t)(word_end(b) - b)) ?: strncmp(a, b, length);
}

static int by_name(const void *left, const void *right)
{
	return compare_words(((const struct jumping_macro *)left)->name,
			     ((const struct jumping_macro *)right)->name);
}

static const char *next_word(const char *at, const char *end)
{
	while (at < end && !is_word_character(*at))
		at++;
	return at;
}

static struct jumping_macro read_definition(const char *name, const char *end)
{
	struct jumping_macro macro = {.name = name};
	bool has_loop = false;
	for (const char *word = name; (word = next_word(word_end(word), end)) < end;) {
		has_loop |= !compare_words(word, "for") || !compare_words(word, "while") ||
			    !compare_words(word, "switch");
		macro.returns |= !compare_words(word, "return");
		macro.breaks |= !compare_words(word, "break");
		macro.continues |= !compare_words(word, "continue");
		if (!compare_words(word, "goto"))
			macro.label = next_word(word_end(word), end);
	}
	macro.breaks &= !has_loop;
	macro.continues &= !has_loop;
	return macro;
}

struct dwfind_error *jumping_macros_find(const char *code, jumping_macro_list *macros)
{
	for (const char *end = code, *hash; (hash = strchr(end, '#'));) {
		end = logical_line_end(hash);
		const char *directive = next_word(hash, end);
		if (compare_words(directive, "define") != 0)
			continue;
		struct jumping_macro macro =
			read_definition(next_word(word_end(directive), end), end);
		if (macro.label || macro.returns || macro.breaks || macro.continues)
			TRY(VECTOR_PUSH(macros, macro));
	}
	VECTOR_SORT(macros, by_name);
	return NULL;
}

const struct jumping_macro *jumping_macro_named(const jumping_macro_list *macros, const char *name)
{
	struct jumping_macro key = {.name = name};
	return macros->count ? bsearch(&key, macros->items, macros->count, sizeof(key), by_name)
			     : NULL;
}
