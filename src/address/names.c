#include "address/names.h"

#include "base/demangle.h"
#include "base/path.h"
#include "base/symbol_spelling.h"
#include "base/text.h"
#include "target/loader.h"

#include <strings.h>

/* How well a name stands for a file. Later is better. */
enum name_fit {
	NAME_MISSES,
	NAME_STARTS,   /* "ld" for ld-linux.so.2, but also "libc" for libc-client.so. */
	NAME_IS_SHORT, /* "libc" for libc.so.6. */
};

static enum name_fit fit_of(const struct image *image, const char *name)
{
	const char *path = image_path(image);
	const char *base = path_last_component(path);
	if (strcmp(path, name) == 0 || is_short_for(name, base))
		return NAME_IS_SHORT;
	return starts_with(base, name) && strchr(".-", base[strlen(name)]) ? NAME_STARTS
									   : NAME_MISSES;
}

static struct dwfind_error *check_build_id(const struct image *module, const char *expected)
{
	AUTO_TEXT struct text actual = {0};
	text_append_hex(&actual, image_build_id(module));
	/* The kernel pads a short ID with zeros. */
	if (strncasecmp(expected, text_string(&actual), strlen(text_string(&actual))) == 0)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED, "%s is from another build: its build ID is %s",
			 image_path(module), text_string(&actual));
}

struct dwfind_error *image_for_query(struct dwfind_target *target,
				     const struct address_query *query, struct image **image)
{
	*image = target_image(target, 0);
	if (!query->module)
		return NULL;
	if (image_kind(*image) != IMAGE_PROGRAM) {
		if (image_kind(*image) == IMAGE_KERNEL && strcmp(query->module, "vmlinux") == 0)
			return NULL;
		TRY(target_module(target, query->module, image));
		return query->build_id ? check_build_id(*image, query->build_id) : NULL;
	}
	enum name_fit best = NAME_MISSES;
	for (size_t i = 0; i < target_image_count(target); i++) {
		enum name_fit fit = fit_of(target_image(target, i), query->module);
		if (fit > best) {
			best = fit;
			*image = target_image(target, i);
		}
	}
	if (best != NAME_MISSES)
		return NULL;
	return error_new(DWFIND_ERROR_NOT_FOUND, "the target has no module or library named '%s'",
			 query->module);
}

static bool demangles_to(const char *symbol, enum demangle_style style, const char *name)
{
	AUTO_FREE char *plain = demangle(symbol, style);
	return plain && strcmp(plain, name) == 0;
}

/* Whether `symbol` is a clone of `name`, or a mangled form of it. */
static bool stands_for(const char *symbol, const char *name, bool with_clones)
{
	if (with_clones && starts_with(symbol, name) && symbol[strlen(name)] == '.')
		return true;
	if (!is_mangled(symbol))
		return false;
	/* A plain last part is spelt out in a mangled name, which spares most of the demangling. */
	const char *colon = strrchr(name, ':');
	const char *last = colon ? colon + 1 : name;
	if ((!with_clones && is_cold_symbol(symbol)) ||
	    (!strpbrk(last, "<>~(") && !starts_with(last, "operator") && !strstr(symbol, last)))
		return false;
	/* A name may have parentheses of its own: "operator()", "(anonymous namespace)::f". */
	return demangles_to(symbol, DEMANGLE_NAME, name) ||
	       (strchr(name, '(') && demangles_to(symbol, DEMANGLE_SIGNATURE, name));
}

static int compare_symbol_addresses(const void *left, const void *right)
{
	const struct symbol *const *a = left, *const *b = right;
	return ORDER((*a)->address, (*b)->address);
}

struct dwfind_error *code_symbols_named(struct image *image, const char *name, symbol_list *found)
{
	const struct symbols *symbols;
	AUTO_VECTOR symbol_list named = {0};
	TRY(image_symbols(image, &symbols));
	TRY(symbols_named(symbols, name, &named));
	VECTOR_FOREACH(symbol, &named)
		if ((*symbol)->kind != SYMBOL_THREAD_LOCAL &&
		    image_is_code(image, (*symbol)->address))
			TRY(VECTOR_PUSH(found, *symbol));
	return NULL;
}

static struct dwfind_error *symbols_in_image(struct image *image, const char *name,
					     bool with_clones, symbol_list *found)
{
	TRY(code_symbols_named(image, name, found));
	if (with_clones || (found->count == 0 && image_kind(image) == IMAGE_PROGRAM)) {
		const struct symbols *symbols;
		TRY(image_symbols(image, &symbols));
		struct symbol_span all = symbols_in_code(symbols);
		VECTOR_FOREACH(symbol, &all)
			if (stands_for(symbol->name, name, with_clones))
				TRY(VECTOR_PUSH(found, symbol));
	}
	VECTOR_SORT(found, compare_symbol_addresses);
	VECTOR_UNIQUE(found, compare_symbol_addresses);
	return NULL;
}

struct dwfind_error *symbols_for_query(struct dwfind_target *target,
				       const struct address_query *query, bool with_clones,
				       struct image **image, symbol_list *found)
{
	TRY(image_for_query(target, query, image));
	const char *path = image_path(*image);
	TRY(symbols_in_image(*image, query->name, with_clones, found));
	for (size_t i = 1; !query->module && found->count == 0 && i < target_image_count(target);
	     i++) {
		*image = target_image(target, i);
		TRY(symbols_in_image(*image, query->name, with_clones, found));
	}
	if (found->count > 0)
		return NULL;
	return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
				       "%s has no symbol '%s' in its code; it may be only inlined",
				       path, query->name),
			     REMEDY(FIND_SITES, query->name));
}
