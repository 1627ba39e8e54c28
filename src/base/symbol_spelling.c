#include "base/symbol_spelling.h"

bool is_made_from(const char *symbol, const char *name)
{
	size_t length = strlen(name);
	return strncmp(symbol, name, length) == 0 &&
	       (symbol[length] == '\0' || symbol[length] == '.');
}

bool is_arm64_exception_entry(const char *symbol)
{
	static const char *const names[] = {
		"el1h_64_sync", "el1h_64_irq", "el1h_64_fiq", "el1h_64_error",
		"el1_sync",	"el1_irq",     "el1_error",
	};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (starts_with(symbol, names[i]) && strcspn(symbol, "+") == strlen(names[i]))
			return true;
	return false;
}

bool is_x86_exception_entry(const char *symbol)
{
	return starts_with(symbol, "asm_exc_") || starts_with(symbol, "asm_sysvec_") ||
	       starts_with(symbol, "asm_common_interrupt") ||
	       starts_with(symbol, "asm_spurious_interrupt");
}

/* A suffix that ends in a dot has a number after it, unlike Go's main.part.func1. */
static bool starts_with_suffix(const char *text, const char *suffix)
{
	if (!starts_with(text, suffix))
		return false;
	char next = text[strlen(suffix)];
	return ends_with(suffix, ".") ? isdigit((unsigned char)next) : !is_word_character(next);
}

size_t length_without_suffix(const char *symbol)
{
	static const char *const suffixes[] = {".isra.",   ".constprop.",   ".part.",
					       ".cold",	   ".llvm.",	    ".lto_priv.",
					       ".__uniq.", ".specialized.", ".abi0"};
	for (const char *dot = symbol; (dot = strchr(dot, '.')); dot++)
		for (size_t i = 0; i < COUNT_OF(suffixes); i++)
			if (starts_with_suffix(dot, suffixes[i]))
				return (size_t)(dot - symbol);
	return strlen(symbol);
}

static bool has_numbered_suffix(const char *symbol, const char *suffix)
{
	for (const char *at = symbol; (at = strstr(at, suffix)); at++) {
		const char *rest = at + strlen(suffix);
		if (rest[0] == '.' && isdigit((unsigned char)rest[1]))
			return true;
	}
	return false;
}

bool is_cold_symbol(const char *symbol)
{
	return ends_with(symbol, ".cold") || has_numbered_suffix(symbol, ".cold") ||
	       has_numbered_suffix(symbol, ".__part") || ends_with(symbol, ".eh") ||
	       has_numbered_suffix(symbol, ".warm");
}

bool is_continuation_symbol(const char *symbol)
{
	return strchr(symbol, '.') &&
	       (is_cold_symbol(symbol) || has_numbered_suffix(symbol, ".part"));
}

bool starts_go_symbol(const char *text)
{
	if (!starts_with(text, "type:") && !starts_with(text, "go:"))
		return false;
	const char *rest = strchr(text, ':') + 1;
	size_t word = strspn(rest, "abcdefghijklmnopqrstuvwxyz");
	return word > 0 ? rest[word] != '.' : *rest == '.' || *rest == '(';
}
