#include "find/names/names.h"

#include "base/demangle.h"
#include "base/symbol_spelling.h"
#include "base/text.h"
#include "find/names/go_names.h"
#include "find/names/name_paths.h"
#include "find/names/overloads.h"
#include "find/names/symbol_words.h"
#include "functions/bodies.h"

#include <dwarf.h>
#include <fnmatch.h>

static const struct name_part *last_part(const struct name_parts *parts)
{
	return &parts->items[parts->count - 1];
}

/* A star in an operator's name, or in a type, stands for itself. */
static bool has_wildcards(const struct name_parts *parts)
{
	for (size_t i = 0; i < parts->count; i++) {
		struct slice base = parts->items[i].base;
		bool is_literal = base.length == 0 || strchr("<({", base.start[0]) ||
				  (is_operator_name(base) && base.start[strlen("operator")] != '?');
		for (size_t j = 0; !is_literal && j < base.length; j++)
			if (strchr("*?[\\", base.start[j]))
				return true;
		struct slice rest = parts->items[i].qualifiers;
		if (rest.length > 0 && memchr(rest.start, '*', rest.length))
			return true;
	}
	return false;
}

static struct dwfind_error *parse_path(struct arena *arena, struct name_pattern *pattern)
{
	struct name_parts *parts = &pattern->parts;
	/* A lambda's code is that of its call operator. */
	if (slice_starts_with(last_part(parts)->base, "{lambda") && parts->count < MAX_NAME_PARTS)
		parts->items[parts->count++] = (struct name_part){.base = slice_of("operator()")};
	struct slice last = last_part(parts)->base;
	TRY_ALLOC(pattern->last = arena_strndup(arena, last.start, last.length));
	/* Compilers spell closures, shims, and operators with words in them, each in its own way.
	 */
	bool is_spelled_one_way = last.length > 0 && !strpbrk(pattern->last, " {");
	pattern->stem = is_spelled_one_way ? pattern->last : NULL;
	return NULL;
}

struct dwfind_error *name_pattern_parse(const char *typed, struct arena *arena,
					struct name_pattern *pattern)
{
	*pattern = (struct name_pattern){.style = NAME_PATH,
					 .special = {typed, special_prefix_length(typed)}};
	typed += pattern->special.length;
	size_t length = strcspn(typed, "@");
	if (typed[length])
		pattern->version = typed + length + strspn(typed + length, "@");
	TRY_ALLOC(pattern->text = pattern->last = arena_strndup(arena, typed, length));
	name_split(slice_of(pattern->text), &pattern->parts);
	if (is_go_name(pattern->text)) {
		pattern->style = go_name_has_wildcards(pattern->text) ? NAME_GLOB : NAME_DOTTED;
		struct slice last = go_last_name(pattern->text);
		if (pattern->style == NAME_DOTTED && last.length > 0)
			TRY_ALLOC(pattern->stem = pattern->last =
					  arena_strndup(arena, last.start, last.length));
		return NULL;
	}
	if (!has_wildcards(&pattern->parts))
		return parse_path(arena, pattern);
	pattern->style = NAME_GLOB;
	return NULL;
}

static bool is_one_word(const struct name_pattern *pattern)
{
	return pattern->style == NAME_PATH && strcmp(pattern->text, pattern->last) == 0;
}

static bool is_any_name(const struct name_pattern *pattern)
{
	return pattern->style == NAME_GLOB && pattern->text[0] == '*' && !pattern->text[1];
}

/* The quick test of a name that has no scopes in it, but may have template arguments. */
static bool own_name_may_match(const struct name_pattern *pattern, const char *name)
{
	if (pattern->style == NAME_GLOB)
		return is_any_name(pattern) || strstr(pattern->text, "::") || strchr(name, '<') ||
		       fnmatch(pattern->text, name, 0) == 0;
	if (pattern->stem) {
		if (name[0] != pattern->stem[0])
			return false;
		size_t length = strlen(pattern->stem);
		return strncmp(name, pattern->stem, length) == 0 &&
		       !is_word_character(name[length]);
	}
	struct name_parts parts;
	name_split(slice_of(name), &parts);
	/* A conversion's DIE may name a typedef, where its linkage name has the type. */
	if (starts_with(pattern->last, "operator ") && starts_with(name, "operator "))
		return true;
	return bases_match(slice_of(pattern->last), last_part(&parts)->base);
}

static bool is_spelled(const struct name_pattern *pattern, const char *name)
{
	return name && (strcmp(name, pattern->text) == 0 ||
			(pattern->style == NAME_GLOB && fnmatch(pattern->text, name, 0) == 0));
}

bool name_may_match(const struct name_pattern *pattern, struct function_ref function)
{
	const struct function_die *die = function.die;
	if (pattern->version || pattern->special.length > 0)
		return false;
	if (function.tree->language == DW_LANG_Go && die->name && pattern->stem)
		return strstr(die->name, pattern->stem) != NULL;
	if (die->name && own_name_may_match(pattern, die->name))
		return true;
	/* A glob for source names is not meant for the letters of mangled ones. */
	return die->linkage_name && (!is_mangled(die->linkage_name) || is_mangled(pattern->text)) &&
	       is_spelled(pattern, die->linkage_name);
}

/* A glob may leave out the outer scopes, and template arguments. */
static struct dwfind_error *glob_means(const struct name_pattern *pattern, const char *name,
				       bool *matches)
{
	AUTO_ARENA struct arena arena = {0};
	const char *tail;
	TRY_ALLOC(tail = strchr(pattern->text, '<') ? name : name_without_arguments(name, &arena));
	struct name_parts parts;
	name_split(slice_of(tail), &parts);
	size_t first = strstr(pattern->text, "::") ? 0 : parts.count - 1;
	*matches = false;
	for (size_t i = first; i < parts.count && !*matches; i++)
		*matches = fnmatch(pattern->text, parts.items[i].base.start, 0) == 0;
	return NULL;
}

static struct dwfind_error *text_means(const struct name_pattern *pattern, const char *name,
				       bool *matches)
{
	if (pattern->style == NAME_GLOB)
		return glob_means(pattern, name, matches);
	if (is_go_name(name))
		*matches = (pattern->style == NAME_DOTTED || is_one_word(pattern)) &&
			   go_name_means(pattern->text, name);
	else
		*matches = pattern->style == NAME_PATH && path_means(&pattern->parts, name);
	return NULL;
}

struct dwfind_error *name_means(const struct name_pattern *pattern, const char *name, bool *matches)
{
	*matches = false;
	if (pattern->special.length > 0)
		return NULL;
	AUTO_FREE char *typed =
		is_mangled(pattern->text) ? demangle(pattern->text, DEMANGLE_NAME) : NULL;
	*matches = typed ? !strchr(pattern->text, '.') && strcmp(typed, name) == 0
			 : is_spelled(pattern, name);
	return *matches || typed ? NULL : text_means(pattern, name, matches);
}

static struct dwfind_error *mangled_means(const struct name_pattern *pattern, const char *mangled,
					  bool *matches)
{
	/* Thunks and the like lead to a function, but are not it. */
	bool is_special = starts_with(mangled, "_ZT") || starts_with(mangled, "_ZG");
	struct slice special = pattern->special;
	AUTO_FREE char *name =
		is_special == (special.length > 0) ? demangle(mangled, DEMANGLE_NAME) : NULL;
	*matches = false;
	if (!name || strncmp(name, special.start, special.length) != 0)
		return NULL;
	return text_means(pattern, name + special.length, matches);
}

struct dwfind_error *name_matches(const struct name_pattern *pattern, struct function_ref function,
				  const struct identity *identity, bool *matches)
{
	const char *linkage_name = identity->linkage_name;
	*matches = (identity->name &&
		    (strcmp(identity->name, pattern->text) == 0 || is_any_name(pattern))) ||
		   (linkage_name && (!is_mangled(linkage_name) || is_mangled(pattern->text)) &&
		    is_spelled(pattern, linkage_name));
	if (*matches || !identity->name)
		return NULL;
	AUTO_ARENA struct arena arena = {0};
	const char *name = identity->name;
	bool has_scopes = strstr(pattern->text, "::") != NULL;
	if (has_scopes)
		TRY(function_scoped_name(function.tree, function.die, &arena, &name));
	TRY(text_means(pattern, name, matches));
	if (!*matches && linkage_name && (has_scopes || strpbrk(pattern->text, "< "))) {
		TRY(function_qualified_name(function.tree, function.die, &arena, &name));
		if (special_prefix_length(name) == 0)
			TRY(text_means(pattern, name, matches));
	}
	if (*matches && pattern->style == NAME_PATH &&
	    last_part(&pattern->parts)->parameters.length > 0)
		return overload_matches(last_part(&pattern->parts), function.tree->unit->info,
					identity, matches);
	return NULL;
}

static struct dwfind_error *symbol_matches(const struct name_pattern *pattern, const char *symbol,
					   bool *matches)
{
	AUTO_FREE char *source = NULL;
	if (is_body_symbol(symbol) && !is_spelled(pattern, symbol)) {
		symbol = source_of_body_symbol(symbol);
		TRY_ALLOC(symbol = source = strndup(symbol, strcspn(symbol, ".")));
	}
	if (is_mangled(symbol) && !is_mangled(pattern->text)) {
		TRY(mangled_means(pattern, symbol, matches));
		const struct name_part *last = last_part(&pattern->parts);
		if (*matches && pattern->style == NAME_PATH && last->parameters.length > 0)
			*matches = mangled_overload_matches(last, symbol);
		return NULL;
	}
	*matches = pattern->special.length == 0 && is_spelled(pattern, symbol);
	if (*matches || pattern->special.length > 0 || !strchr(symbol, '.') ||
	    is_stub_symbol(symbol))
		return NULL;
	AUTO_FREE char *name = strndup(symbol, length_without_suffix(symbol));
	TRY_ALLOC(name);
	*matches = is_spelled(pattern, name);
	return *matches || pattern->style == NAME_GLOB ? NULL : text_means(pattern, name, matches);
}

/* What every matching symbol holds, mangled or not; "" where there is no such word. */
static const char *required_word(const struct name_pattern *pattern)
{
	if (!pattern->stem || is_operator_name(slice_of(pattern->stem)))
		return "";
	return pattern->stem + (pattern->stem[0] == '~');
}

struct dwfind_error *symbols_matching(struct image *image, const struct name_pattern *pattern,
				      const struct map *known, symbol_list *found)
{
	AUTO_VECTOR symbol_list holders = {0};
	TRY(symbols_like(image, pattern->text, required_word(pattern), &holders));
	VECTOR_FOREACH(holder, &holders) {
		const struct symbol *symbol = *holder;
		if (pattern->version && compare_strings(pattern->version, symbol->version) != 0)
			continue;
		bool matches = is_mangled(symbol->name) && map_get_string(known, symbol->name);
		if (!matches)
			TRY(symbol_matches(pattern, symbol->name, &matches));
		if (matches)
			TRY(VECTOR_PUSH(found, symbol));
	}
	return NULL;
}

struct dwfind_error *name_offer(near_name_list *near, const struct name_pattern *pattern,
				const char *name)
{
	if (!is_go_name(name))
		return nearest_offer(near, pattern->last, name);
	struct near_name offer = {name, go_name_distance(pattern->text, name)};
	return offer.distance == NOT_NEAR ? NULL : VECTOR_PUSH(near, offer);
}

const char *name_without_arguments(const char *name, struct arena *arena)
{
	AUTO_TEXT struct text text = {0};
	if (is_go_name(name)) {
		go_append_without_arguments(&text, name);
		return text_finish(&text, arena);
	}
	struct name_parts parts;
	name_split(slice_of(name), &parts);
	for (size_t i = 0; i < parts.count; i++) {
		text_append(&text, i > 0 ? "::" : "");
		text_append_bytes(&text, parts.items[i].base.start, parts.items[i].base.length);
	}
	return text_finish(&text, arena);
}

const char *own_name(const char *name, struct arena *arena)
{
	if (is_go_name(name))
		return name_without_arguments(name, arena);
	struct name_parts parts;
	name_split(slice_of(name), &parts);
	return arena_strndup(arena, last_part(&parts)->base.start, last_part(&parts)->base.length);
}
