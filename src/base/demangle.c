#include "base/demangle.h"

#include "base/limits.h"
#include "base/text.h"

#define HAVE_DECL_BASENAME 1 /* Or libiberty.h declares it again. */
#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
	MAX_LIFETIME_DIGITS = 2,
};

struct output {
	struct text text;
	jmp_buf too_long;
};

typedef int demangler(const char *symbol, int options, demangle_callbackref write, void *data);

/* Back references can double a name at each step, and libiberty has no other way to be stopped. */
static void write_piece(const char *piece, size_t length, void *data)
{
	struct output *output = data;
	text_append_bytes(&output->text, piece, length);
	if (output->text.failed || output->text.bytes.count > MAX_DEMANGLED_LENGTH)
		longjmp(output->too_long, 1);
}

static bool write_name(demangler *scheme, const char *symbol, int options, struct output *output)
{
	if (setjmp(output->too_long) != 0)
		return false;
	return scheme(symbol, options, write_piece, output) != 0;
}

static char *demangle_by(demangler *scheme, const char *symbol, int options)
{
	struct output output;
	output.text = (struct text){0};
	char *name =
		write_name(scheme, symbol, options, &output) ? TAKE(output.text.bytes.items) : NULL;
	text_release(&output.text);
	return name;
}

/*
 * In Rust's newer scheme, "FG" or "DG" and a number bind that many lifetimes, which libiberty
 * counts through even where it writes nothing. The same letters occur in words and hashes. With
 * another letter for the G those still parse, and a binder does not.
 */
static bool binds_countless_lifetimes(const char *symbol, int options)
{
	AUTO_FREE char *altered = NULL;
	for (const char *at = symbol; (at = strchr(at + 1, 'G'));) {
		if (!strchr("FD", at[-1]) || strcspn(at + 1, "_") <= MAX_LIFETIME_DIGITS)
			continue;
		altered = altered ?: strdup(symbol);
		if (!altered)
			return true;
		altered[at - symbol] = 'H';
	}
	AUTO_FREE char *name =
		altered ? demangle_by(rust_demangle_callback, altered, options) : NULL;
	return altered && !name;
}

char *demangle(const char *symbol, enum demangle_style style)
{
	int options = DMGL_AUTO | DMGL_ANSI;
	if (style != DEMANGLE_NAME)
		options |= DMGL_PARAMS;
	if (style == DEMANGLE_SIGNATURE)
		options |= DMGL_RET_DROP;
	if (style == DEMANGLE_FULL_AS_CXX && starts_with(symbol, "_Z"))
		return demangle_by(cplus_demangle_v3_callback, symbol, options);
	if (starts_with(symbol, "_R") && binds_countless_lifetimes(symbol, options))
		return NULL;
	/* Rust comes first, since its older scheme is also valid C++. That ends in a hash. */
	bool may_be_rust = !starts_with(symbol, "_Z") || strstr(symbol, "17h");
	return (may_be_rust ? demangle_by(rust_demangle_callback, symbol, options) : NULL)
		       ?: demangle_by(cplus_demangle_v3_callback, symbol, options);
}

bool demangle_alike(const char *a, const char *b)
{
	AUTO_FREE char *first = demangle(a, DEMANGLE_SIGNATURE);
	AUTO_FREE char *second = first ? demangle(b, DEMANGLE_SIGNATURE) : NULL;
	return second && strcmp(first, second) == 0;
}
