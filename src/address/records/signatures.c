/* Demangling as binutils and LLVM do. libiberty is binutils' own, and LLVM spells some parts anew.
 */
#include "base/demangle.h"
#include "base/text.h"

#include <dwfind/records.h>

static const struct {
	const char *gnu;
	const char *llvm;
} respellings[] = {
	{"decltype(nullptr)", "std::nullptr_t"},
	{"TLS init function for ", "thread-local initialization routine for "},
	{"TLS wrapper function for ", "thread-local wrapper routine for "},
	{"decltype (", "decltype("},
};

static const char *skip_digits(const char *text)
{
	return text + strspn(text, DECIMAL_DIGITS);
}

/* GNU counts unnamed things from "#1". LLVM gives the first no number, and the second 0. */
static void write_ordinal(struct text *out, const char *kind, const char *hash)
{
	unsigned long ordinal = strtoul(hash + 1, NULL, 10);
	if (ordinal > 1)
		text_printf(out, "'%s%lu'", kind, ordinal - 2);
	else
		text_printf(out, "'%s'", kind);
}

/* The "#N}" that closes the brace at `open`, or NULL. */
static const char *closing_ordinal(const char *open)
{
	size_t depth = 0;
	for (const char *at = open; *at; at++) {
		depth += *at == '{';
		if (*at == '#' && depth == 1 && *skip_digits(at + 1) == '}')
			return at;
		if (*at == '}' && --depth == 0)
			break;
	}
	return NULL;
}

/* Writes the construct at `at` if it has another spelling, and gives its end. Else NULL. */
static const char *respell_part(const char *name, const char *at, struct text *out)
{
	for (size_t i = 0; i < COUNT_OF(respellings); i++) {
		if (*at == *respellings[i].gnu && starts_with(at, respellings[i].gnu)) {
			text_append(out, respellings[i].llvm);
			return at + strlen(respellings[i].gnu);
		}
	}
	if (starts_with(at, " >") && at > name && at[-1] == '>')
		return at + 1;
	if (starts_with(at, " <") && at - name >= (ptrdiff_t)strlen("operator<") && at[-1] == '<')
		return at + 1;
	if (starts_with(at, "auto:") && isdigit((unsigned char)at[strlen("auto:")])) {
		text_append(out, "auto");
		return skip_digits(at + strlen("auto:"));
	}
	const char *hash = *at == '{' ? closing_ordinal(at) : NULL;
	if (hash && starts_with(at, "{lambda")) {
		write_ordinal(out, "lambda", hash);
		return at + strlen("{lambda");
	}
	if (hash && starts_with(at, "{unnamed type#")) {
		write_ordinal(out, "unnamed", hash);
		return skip_digits(hash + 1) + 1;
	}
	bool ends_lambda = *at == '#' && at > name && at[-1] == ')' && *skip_digits(at + 1) == '}';
	return ends_lambda ? skip_digits(at + 1) + 1 : NULL;
}

static void respell(const char *name, struct text *out)
{
	for (const char *at = name; *at;) {
		const char *end = respell_part(name, at, out);
		if (!end)
			text_append_bytes(out, at, 1);
		at = end ?: at + 1;
	}
}

/* Both leave what follows the mangled name as it is: GNU a version, and LLVM a clone's suffix. */
char *dwfind_demangle(const char *name, enum dwfind_demangler demangler)
{
	bool is_llvm = demangler == DWFIND_DEMANGLER_LLVM;
	bool is_rust_path = starts_with(name, "_ZN") && strstr(name, "17h");
	const char *suffix = name + strcspn(name, is_llvm && !is_rust_path ? ".@" : "@");
	AUTO_FREE char *bare = strndup(name, (size_t)(suffix - name));
	AUTO_FREE char *signature =
		bare ? demangle(bare, is_llvm ? DEMANGLE_FULL_AS_CXX : DEMANGLE_FULL) : NULL;
	if (!signature)
		return NULL;
	AUTO_TEXT struct text out = {0};
	if (is_llvm)
		respell(signature, &out);
	else
		text_append(&out, signature);
	text_printf(&out, *suffix == '.' ? " (%s)" : "%s", suffix);
	return out.failed ? NULL : TAKE(out.bytes.items);
}
