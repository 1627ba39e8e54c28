#include "address/names.h"

#include "base/path.h"
#include "base/symbol_spelling.h"
#include "base/text.h"
#include "find/in_modules.h"
#include "find/names/name_parts.h"
#include "functions/start.h"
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

static int compare_symbol_addresses(const void *left, const void *right)
{
	const struct symbol *const *a = left, *const *b = right;
	return ORDER((*a)->address, (*b)->address);
}

struct dwfind_error *code_symbols_named(struct image *image, const char *name, symbol_list *found)
{
	AUTO_VECTOR symbol_list named = {0};
	TRY(image_symbols_named(image, name, &named));
	VECTOR_FOREACH(symbol, &named)
		if ((*symbol)->kind != SYMBOL_THREAD_LOCAL &&
		    image_is_code(image, (*symbol)->address))
			TRY(VECTOR_PUSH(found, *symbol));
	return NULL;
}

static struct dwfind_error *add_symbols_of(const struct symbols *symbols,
					   const struct instance *instance, bool with_parts,
					   symbol_list *found)
{
	if (!instance->symbol || (instance->kind != INSTANCE_COPY && !with_parts))
		return NULL;
	TRY(VECTOR_PUSH(found, instance->symbol));
	for (size_t i = 0; with_parts && i < instance->ranges.count; i++) {
		struct symbol_span part = symbols_opening(symbols, instance->ranges.items[i]);
		if (part.count > 0 && part.items->address != instance->symbol->address)
			TRY(VECTOR_PUSH(found, part.items));
	}
	return NULL;
}

/* As in a probe point, NAME@FILE chooses by file, and NAME\@VERSION by version. */
static struct dwfind_error *symbols_of_function(struct image *image, const char *typed,
						bool with_parts, symbol_list *found)
{
	AUTO_ARENA struct arena arena = {0};
	const char *end = typed;
	for (; *end && *end != '@'; end++)
		end += *end == '\\' && end[1];
	const char *name;
	TRY_ALLOC(name = unescaped_name(typed, end, &arena));
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	AUTO_LOOKUP struct lookup lookup;
	TRY(lookup_function(image, name, *end ? end + 1 : NULL, &lookup));
	VECTOR_FOREACH(definition, &lookup.definitions)
		VECTOR_FOREACH(instance, &definition->instances)
			TRY(add_symbols_of(symbols, instance, with_parts, found));
	return NULL;
}

/* This spares reading the debuginfo where the name is a symbol's own. */
static struct dwfind_error *add_clones(struct image *image, const char *name, symbol_list *found)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	struct symbol_span all = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &all)
		if (symbol->name[0] == name[0] && is_made_from(symbol->name, name))
			TRY(VECTOR_PUSH(found, symbol));
	return NULL;
}

static struct dwfind_error *symbols_in_image(struct image *image, const struct address_query *query,
					     bool with_parts, symbol_list *found)
{
	TRY(code_symbols_named(image, query->name, found));
	/* Only a kernel gives a size, and its offsets count from the very symbol that it names. */
	if (found->count == 0 && query->size == 0)
		TRY(symbols_of_function(image, query->name, with_parts, found));
	else if (with_parts)
		TRY(add_clones(image, query->name, found));
	VECTOR_SORT(found, compare_symbol_addresses);
	VECTOR_UNIQUE(found, compare_symbol_addresses);
	return NULL;
}

struct dwfind_error *symbols_for_query(struct dwfind_target *target,
				       const struct address_query *query, bool with_parts,
				       struct image **image, symbol_list *found)
{
	TRY(image_for_query(target, query, image));
	const char *path = image_path(*image);
	TRY(symbols_in_image(*image, query, with_parts, found));
	for (size_t i = 1; !query->module && found->count == 0 && i < target_image_count(target);
	     i++) {
		*image = target_image(target, i);
		TRY(symbols_in_image(*image, query, with_parts, found));
	}
	/* A kernel that gives a size also names the module. */
	AUTO_LOOKUP struct lookup in_module = {0};
	if (!query->module && query->size == 0 && found->count == 0)
		TRY(lookup_in_loaded_modules(target, query->name, NULL, &in_module));
	if (in_module.image) {
		*image = in_module.image;
		TRY(symbols_in_image(*image, query, with_parts, found));
	}
	if (found->count > 0)
		return NULL;
	return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
				       "%s has no symbol '%s' in its code; it may be only inlined",
				       path, query->name),
			     REMEDY(FIND_SITES, query->name));
}
