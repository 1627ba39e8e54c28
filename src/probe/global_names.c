#include "probe/global_names.h"

#include "dwarf/values/enclosing.h"
#include "probe/other_units.h"
#include "target/symbols.h"

#include <dwarf.h>

enum {
	MAX_NAMESAKES_LISTED = 8,
};

struct dwfind_error *globals_in_scope(const struct site_scope *scope, const char *name,
				      variable_list *globals)
{
	/* After link-time optimisation, the code is in another unit than the declarations. */
	Dwarf_Die function = scope->frame.function_die;
	Dwarf_Die origin = function;
	TRY(scope_globals(function, name, globals));
	Dwarf_Attribute declared;
	if (dwarf_attr_integrate(&function, DW_AT_name, &declared) && declared.cu != function.cu &&
	    dwarf_cu_die(declared.cu, &origin, NULL, NULL, NULL, NULL, NULL, NULL))
		TRY(scope_globals(origin, name, globals));
	return NULL;
}

static struct dwfind_error *has_data_symbol(struct image *image, const char *name, bool *result)
{
	const struct symbols *symbols;
	AUTO_VECTOR symbol_list found = {0};
	TRY(image_symbols(image, &symbols));
	TRY(symbols_named(symbols, name, &found));
	*result = false;
	VECTOR_FOREACH(symbol, &found)
		*result |= (*symbol)->kind >= SYMBOL_LABEL;
	return NULL;
}

/* The linker makes one of the weak and inline definitions that several units have. */
static bool is_same_global(const struct variable *a, const struct variable *b)
{
	return a->holder.addr == b->holder.addr ||
	       (b->holder.addr && variable_is_external(a) && variable_is_external(b) &&
		compare_strings(variable_symbol_name(a), variable_symbol_name(b)) == 0);
}

struct dwfind_error *global_full_name(const struct site_scope *scope, Dwarf_Die die,
				      const char *name, const char **full)
{
	AUTO_TEXT struct text text = {0};
	text_append(&text, "::");
	enclosing_path(die, &text);
	text_append(&text, name);
	TRY_ALLOC(*full = text_finish(&text, scope->source->arena));
	return NULL;
}

/* From here on, each variable bears its full name. */
static struct dwfind_error *keep_spelled(const struct site_scope *scope, const char *name,
					 variable_list *found)
{
	bool is_full = starts_with(name, "::");
	size_t kept = 0;
	VECTOR_FOREACH(variable, found) {
		const char *full;
		TRY(global_full_name(scope, variable->die, variable->name, &full));
		variable->name = full;
		if (is_full ? strcmp(full, name) == 0
			    : ends_with(full, name) && full[strlen(full) - strlen(name) - 1] == ':')
			found->items[kept++] = *variable;
	}
	found->count = kept;
	return NULL;
}

static void keep_if_any(variable_list *found, const char *full)
{
	size_t kept = 0;
	VECTOR_FOREACH(variable, found) {
		if (strcmp(variable->name, full) == 0)
			found->items[kept++] = *variable;
	}
	found->count = kept ? kept : found->count;
}

/* Only the function's own scope is sure to win: a using-declaration may hide an outer one. */
static struct dwfind_error *keep_nearest(const struct site_scope *scope, const char *name,
					 variable_list *found)
{
	Dwarf_Die function = scope->frame.function_die;
	const char *full;
	/* Rust puts a function's statics in a namespace that bears its name. */
	if (scope->frame.tree->language == DW_LANG_Rust) {
		const char *inner = arena_printf(scope->source->arena, "%s::%s",
						 dwarf_diename(&function) ?: "", name);
		TRY_ALLOC(inner);
		TRY(global_full_name(scope, function, inner, &full));
		keep_if_any(found, full);
	}
	TRY(global_full_name(scope, function, name, &full));
	keep_if_any(found, full);
	return NULL;
}

static struct dwfind_error *refuse_namesakes(const struct site_scope *scope, const char *name,
					     const variable_list *found, struct value *value)
{
	AUTO_MAP struct map seen = {0};
	AUTO_TEXT struct text names = {0};
	size_t count = 0;
	VECTOR_FOREACH(variable, found) {
		if (map_get_string(&seen, variable->name))
			continue;
		TRY(map_put_string(&seen, variable->name, variable));
		if (++count <= MAX_NAMESAKES_LISTED)
			text_printf(&names, "%s%s", count > 1 ? ", " : "", variable->name);
	}
	if (count < 2)
		return NULL;
	return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
			    "%zu globals bear the name '%s'; write one in full: %s%s", count, name,
			    text_string(&names), count > MAX_NAMESAKES_LISTED ? ", ..." : "");
}

static struct dwfind_error *collect(const struct site_scope *scope, const char *name,
				    bool everywhere, variable_list *found)
{
	const char *colon = strrchr(name, ':');
	const char *word = colon ? colon + 1 : name;
	TRY(globals_in_scope(scope, word, found));
	TRY(keep_spelled(scope, name, found));
	if (found->count > 0 || !everywhere)
		return NULL;

	/* The symbol of a name with scopes is mangled. */
	bool may_exist = colon != NULL;
	if (!may_exist)
		TRY(has_data_symbol(scope_image(scope), word, &may_exist));
	if (may_exist)
		TRY(other_units_globals(scope->source, word, found));
	return keep_spelled(scope, name, found);
}

struct dwfind_error *global_by_name(const struct site_scope *scope, const char *name,
				    bool everywhere, struct variable *global, struct value *value)
{
	AUTO_VECTOR variable_list found = {0};
	*global = (struct variable){0};
	TRY(collect(scope, name, everywhere, &found));
	if (found.count > 1)
		TRY(keep_nearest(scope, name, &found));
	TRY(refuse_namesakes(scope, name, &found, value));
	if (value->missing)
		return NULL;

	size_t definitions = 0;
	VECTOR_FOREACH(variable, &found) {
		variable->name = dwarf_diename(&variable->die);
		bool is_new = variable->holder.addr && !is_same_global(variable, global);
		definitions += is_new;
		if (is_new || !global->name)
			*global = *variable;
	}
	if (definitions > 1)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "%zu globals bear the name '%s', in different files",
				    definitions, name);
	return NULL;
}
