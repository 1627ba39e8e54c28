#include "functions/bodies.h"

#include "base/demangle.h"
#include "base/symbol_spelling.h"
#include "functions/function_lists.h"

#include <dwarf.h>

/* Where "._omp_fn.0", ".omp_outlined" or "-range1" starts; else NULL. */
static const char *body_suffix(const char *name)
{
	for (const char *at = name; (at = strpbrk(at, ".-")); at++)
		if (starts_with(at, "._omp_fn.") || starts_with(at, ".omp_outlined") ||
		    (starts_with(at, "-range") && isdigit((unsigned char)at[strlen("-range")]) &&
		     !strpbrk(at, "./")))
			return at;
	return NULL;
}

static bool is_async_body(const char *name)
{
	return starts_with(name, "{async_fn#");
}

bool is_body_name(const char *name)
{
	return name && (is_async_body(name) || body_suffix(name));
}

bool may_be_all_that_remains(const char *body_name)
{
	return body_name && !body_suffix(body_name);
}

bool tree_may_have_bodies(const struct function_tree *tree)
{
	if (tree->language == DW_LANG_Rust || tree->language == DW_LANG_Go)
		return true;
	VECTOR_FOREACH(die, &tree->functions)
		if (die->name && (die->is_artificial || die->name[0] == '.') &&
		    is_body_name(die->name))
			return true;
	return false;
}

/* Before version 17, clang does not say where an OpenMP region is from. */
static struct dwfind_error *function_before(const struct function_tree *tree,
					    const struct identity *body,
					    const struct function_die **before)
{
	const declared_function_list *all;
	TRY(unit_definitions(tree->unit, &all));
	size_t at = PARTITION_POINT(i, all->count, all->items[i].line <= body->decl_line);
	for (*before = NULL; at > 0 && !*before; at--) {
		struct identity identity;
		TRY(function_identify(tree, all->items[at - 1].die, &identity));
		if (identity.file == body->file)
			*before = all->items[at - 1].die;
	}
	return NULL;
}

/* An async body is the function's closure. Only its linkage name tells of a trait. */
static struct dwfind_error *async_source(struct function_ref body, struct arena *arena,
					 const char **source)
{
	const char *name;
	TRY(function_qualified_name(body.tree, body.die, arena, &name));
	const char *last = NULL;
	for (const char *at = name; at && (at = strstr(at, "::{")); at++)
		last = at;
	if (last)
		TRY_ALLOC(*source = arena_strndup(arena, name, (size_t)(last - name)));
	return NULL;
}

struct dwfind_error *body_source(struct function_ref body, struct arena *arena, const char **source)
{
	*source = NULL;
	struct identity identity;
	TRY(function_identify(body.tree, body.die, &identity));
	if (!is_body_name(identity.name))
		return NULL;
	if (is_async_body(identity.name))
		return async_source(body, arena, source);
	size_t length = (size_t)(body_suffix(identity.name) - identity.name);
	/* GCC nests a region in its function, whose symbol Fortran spells in its own way. */
	const struct function_die *around = body.die;
	while (around && !around->is_inlined && is_body_name(around->name))
		around = function_parent(body.tree, around);
	if (around == body.die)
		around = NULL;
	if (length == 0)
		TRY(function_before(body.tree, &identity, &around));
	if (around || length == 0)
		return around ? function_qualified_name(body.tree, around, arena, source) : NULL;
	TRY_ALLOC(*source = arena_strndup(arena, identity.name, length));
	char *demangled = demangle(*source, DEMANGLE_NAME);
	if (demangled)
		TRY_ALLOC(*source = arena_adopt(arena, demangled));
	return NULL;
}

bool is_body_symbol(const char *symbol)
{
	static const char *const coroutine_parts[] = {".actor", ".resume", ".destroy", ".cleanup",
						      ".__await_suspend_wrapper"};
	const char *suffixes = starts_with(symbol, "_Z") ? strchr(symbol, '.') : NULL;
	for (size_t i = 0; suffixes && i < COUNT_OF(coroutine_parts); i++)
		if (strstr(suffixes, coroutine_parts[i]))
			return true;
	return suffixes && body_suffix(suffixes);
}

const char *source_of_body_symbol(const char *symbol)
{
	/* GCC's parts take a pointer to a frame, whose type is named after the function's symbol.
	 */
	return (strstr(symbol, ".Frame") ? strstr(symbol + 1, "_Z") : NULL) ?: symbol;
}
