/* Why a lookup found no function, and what to try next. */
#include "base/demangle.h"
#include "base/nearest.h"
#include "base/symbol_spelling.h"
#include "find/in_modules.h"
#include "find/kernel_names.h"
#include "find/lookup.h"
#include "find/name_index.h"
#include "find/names/names.h"

enum {
	PLACES_SHOWN = 5,
};

/* The candidate that best shows a verdict: the one that says where it is. */
static const struct candidate *first_with(const struct lookup *lookup, enum verdict verdict)
{
	const struct candidate *found = NULL;
	VECTOR_FOREACH(candidate, &lookup->candidates)
		if (candidate->verdict == verdict && (!found || (!found->file && candidate->file)))
			found = candidate;
	return found;
}

static void append_place(struct text *text, const struct candidate *candidate)
{
	if (candidate->file)
		text_printf(text, "%s:%u", candidate->file->path, candidate->decl_line);
	else
		text_append(text, "an unknown file");
}

static struct dwfind_error *in_other_files(const struct lookup *lookup, const char *name,
					   const char *file)
{
	AUTO_MAP struct map shown = {0};
	AUTO_TEXT struct text places = {0};
	VECTOR_FOREACH(candidate, &lookup->candidates) {
		uint64_t key = (uintptr_t)candidate->file;
		if (candidate->verdict != VERDICT_OTHER_FILE || map_get(&shown, key))
			continue;
		text_append(&places, shown.count > 0 ? ", " : "");
		if (shown.count == PLACES_SHOWN) {
			text_append(&places, "and elsewhere");
			break;
		}
		append_place(&places, candidate);
		TRY(map_put(&shown, key, &shown));
	}
	return error_new(DWFIND_ERROR_NOT_FOUND,
			 "'%s' is not defined in a file that matches '%s'\nIt is defined in %s.",
			 name, file, text_string(&places));
}

static struct dwfind_error *without_code(const struct lookup *lookup, const char *name)
{
	static const struct {
		enum verdict verdict;
		const char *what;
		const char *why;
	} causes[] = {
		{VERDICT_CODE_IS_GONE, "is defined",
		 "it was inlined or optimised away, and no code or instance of it remains\nProbe a "
		 "caller, or build it with __attribute__((noinline))."},
		{VERDICT_DISCARDED, "is defined", "the linker discarded its code as unused"},
		{VERDICT_DECLARATION, "is only declared",
		 "this file has a prototype and no definition\nIt may be in a library or a module, "
		 "or left out of this build."},
		{VERDICT_NO_EVIDENCE, "is only declared",
		 "this file has a prototype, or a definition of which no code remains"},
	};
	for (size_t i = 0; i < COUNT_OF(causes); i++) {
		const struct candidate *candidate = first_with(lookup, causes[i].verdict);
		if (!candidate)
			continue;
		AUTO_TEXT struct text place = {0};
		append_place(&place, candidate);
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "'%s' %s, in %s, but has no code in %s: %s", name, causes[i].what,
				 text_string(&place), image_path(lookup->image), causes[i].why);
	}
	return NULL;
}

static struct dwfind_error *not_a_function_here(const struct lookup *lookup,
						const struct symbols *symbols, const char *name)
{
	const char *path = image_path(lookup->image);
	bool is_imported = false;
	AUTO_FREE char *provider = image_provider_of(lookup->image, name, &is_imported);
	if (provider)
		return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
					       "'%s' is only imported by %s: it is defined in %s",
					       name, path, provider),
				     REMEDY(NAME_PROGRAM, provider));
	AUTO_VECTOR symbol_list found = {0};
	TRY(symbols_named(symbols, name, &found));
	if (found.count > 0 && !image_is_code(lookup->image, found.items[0]->address))
		return error_new(DWFIND_ERROR_NOT_FOUND, "'%s' is data in %s, not a function", name,
				 path);
	if (is_imported && !first_with(lookup, VERDICT_DECLARATION))
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "'%s' is only imported by %s, and none of the files that it needs "
				 "was found to define it",
				 name, path);
	return NULL;
}

static struct dwfind_error *no_such_function(const struct lookup *lookup, const char *name)
{
	return error_new(DWFIND_ERROR_NOT_FOUND, "no function named '%s' in %s", name,
			 image_path(lookup->image));
}

/* To demangle every symbol is slow, so it is done only where no debuginfo has given the names. */
static struct dwfind_error *offer_symbols(const struct symbols *symbols,
					  const struct name_pattern *pattern, bool demangles,
					  struct arena *arena, near_name_list *near)
{
	struct symbol_span all = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &all) {
		const char *name = symbol->name;
		if (is_padding_symbol(name) || is_stub_symbol(name) ||
		    (is_mangled(name) && !demangles))
			continue;
		AUTO_FREE char *demangled = is_mangled(name) ? demangle(name, DEMANGLE_NAME) : NULL;
		if (demangled)
			TRY_ALLOC(name = own_name(demangled, arena));
		else if (strchr(name, '.'))
			TRY_ALLOC(name = arena_strndup(arena, name, length_without_suffix(name)));
		TRY(name_offer(near, pattern, name));
	}
	return NULL;
}

static struct dwfind_error *unknown_name(const struct lookup *lookup, const struct symbols *symbols,
					 const char *name, const struct name_pattern *pattern)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_VECTOR near_name_list near = {0};
	bool has_clang_unit = false;
	if (lookup->info)
		TRY(function_names_near(lookup->info, pattern, &near, &has_clang_unit));
	TRY(offer_symbols(symbols, pattern, !lookup->info, &arena, &near));
	struct dwfind_error *error = nearest_suggest(&near, no_such_function(lookup, name));
	if (!has_clang_unit)
		return error;
	return error_add_line(error, "If the source has it: clang records no instance and no line "
				     "row for a function that it inlined away or never used.");
}

/* The missing debuginfo may have the name, but it may also be mistyped. */
static struct dwfind_error *not_in_what_is_known(const struct lookup *lookup,
						 const struct symbols *symbols, const char *name,
						 const struct name_pattern *pattern,
						 const char *file)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_VECTOR near_name_list near = {0};
	if (!file && pattern->style != NAME_GLOB)
		TRY(offer_symbols(symbols, pattern, true, &arena, &near));
	return nearest_suggest(&near, error_prefix(error_copy(lookup->missing),
						   "'%s' is not found in %s", name,
						   lookup->info ? "what could be read"
						   : file	? "a given file without debuginfo"
								: "the symbol table"));
}

static struct dwfind_error *offer_signature(const struct definition *definition,
					    struct arena *arena, near_name_list *near)
{
	const struct instance *instance = &definition->instances.items[0];
	struct identity identity = {0};
	if (instance->die)
		TRY(function_identify(instance->tree, instance->die, &identity));
	const struct symbol *symbol = instance->symbol;
	const char *mangled = symbol ? symbol->name : identity.linkage_name;
	AUTO_FREE char *signature = mangled ? demangle(mangled, DEMANGLE_SIGNATURE) : NULL;
	struct near_name offer = {
		.name = arena_strdup(arena, signature ? signature : definition->name)};
	TRY_ALLOC(offer.name);
	if (symbol && symbol->version)
		TRY_ALLOC(offer.name = arena_printf(arena, "%s\\@%s", offer.name, symbol->version));
	return VECTOR_PUSH(near, offer);
}

/* The function's own name may be right, and its scope, parameters or version wrong. */
static struct dwfind_error *other_scopes(const struct lookup *lookup, const char *name,
					 const struct name_pattern *pattern)
{
	AUTO_LOOKUP struct lookup wider;
	const struct name_part *last = &pattern->parts.items[pattern->parts.count - 1];
	const char *without_parameters = pattern->last;
	AUTO_ARENA struct arena arena = {0};
	if (pattern->style == NAME_PATH && last->parameters.length > 0)
		without_parameters = arena_strndup(
			&arena, pattern->text, (size_t)(last->parameters.start - pattern->text));
	TRY(lookup_function(lookup->image, without_parameters ? without_parameters : pattern->last,
			    NULL, &wider));
	AUTO_VECTOR near_name_list near = {0};
	VECTOR_FOREACH(definition, &wider.definitions)
		TRY(offer_signature(definition, &arena, &near));
	return near.count > 0 ? nearest_suggest(&near, no_such_function(lookup, name)) : NULL;
}

static struct dwfind_error *point_to_why(struct dwfind_error *error, const char *name)
{
	return error_suggest(error, REMEDY(EXPLAIN, name));
}

struct dwfind_error *lookup_failure(const struct lookup *lookup, const char *name, const char *file)
{
	if (first_with(lookup, VERDICT_OTHER_FILE))
		return in_other_files(lookup, name, file);
	const struct symbols *symbols;
	TRY(image_symbols(lookup->image, &symbols));
	TRY(not_a_function_here(lookup, symbols, name));

	AUTO_ARENA struct arena arena = {0};
	struct name_pattern pattern;
	TRY(name_pattern_parse(name, &arena, &pattern));
	if (image_kind(lookup->image) != IMAGE_PROGRAM && pattern.style != NAME_GLOB &&
	    strcmp(pattern.last, name) == 0)
		TRY(lead_to_kernel_name(lookup->image, name));
	if (!file || !lookup->missing)
		TRY(lead_to_module(lookup->image, name));
	if (lookup->missing)
		return not_in_what_is_known(lookup, symbols, name, &pattern, file);
	if (pattern.style == NAME_GLOB)
		return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
					       "no function with code matches '%s' in %s", name,
					       image_path(lookup->image)),
				     REMEDY(LIST_FUNCTIONS, NULL));
	TRY(point_to_why(without_code(lookup, name), name));
	if (strcmp(pattern.last, name) != 0)
		TRY(other_scopes(lookup, name, &pattern));
	return unknown_name(lookup, symbols, name, &pattern);
}
