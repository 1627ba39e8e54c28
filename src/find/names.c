#include "find/names.h"

#include "base/text.h"

#include <fnmatch.h>

struct dwfind_error *name_pattern_parse(const char *typed, struct arena *arena,
					struct name_pattern *pattern)
{
	*pattern = (struct name_pattern){0};
	size_t length = strcspn(typed, "@");
	if (typed[length])
		pattern->version = typed + length + strspn(typed + length, "@");
	TRY_ALLOC(pattern->text = arena_strndup(arena, typed, length));
	pattern->is_glob = strpbrk(pattern->text, "*?[\\") != NULL;
	pattern->stem = pattern->is_glob ? NULL : pattern->text;
	return NULL;
}

static bool text_matches(const struct name_pattern *pattern, const char *name)
{
	return name && (strcmp(name, pattern->text) == 0 ||
			(pattern->is_glob && fnmatch(pattern->text, name, 0) == 0));
}

bool name_may_match(const struct name_pattern *pattern, const struct function_die *die)
{
	return !pattern->version &&
	       (text_matches(pattern, die->name) || text_matches(pattern, die->linkage_name));
}

struct dwfind_error *name_matches(const struct name_pattern *pattern, struct function_ref function,
				  const struct identity *identity, bool *matches)
{
	(void)function;
	*matches = text_matches(pattern, identity->name) ||
		   text_matches(pattern, identity->linkage_name);
	return NULL;
}

struct dwfind_error *symbols_matching(const struct symbols *symbols,
				      const struct name_pattern *pattern, symbol_list *found)
{
	struct symbol_span all = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &all)
		if (text_matches(pattern, symbol->name) &&
		    (!pattern->version || compare_strings(pattern->version, symbol->version) == 0))
			TRY(VECTOR_PUSH(found, symbol));
	return NULL;
}

const char *name_without_arguments(const char *name, struct arena *arena)
{
	return arena_strndup(arena, name, strcspn(name, "<"));
}
