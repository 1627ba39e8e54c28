#include "probe/global_names.h"

#include "dwarf/values/enclosing.h"
#include "target/symbols.h"
#include "values/other_units.h"

#include <dwarf.h>

enum {
	MAX_NAMESAKES_LISTED = 8,
};

struct dwfind_error *globals_in_scope(const struct site_scope *scope, const char *name,
				      variable_list *globals)
{
	Dwarf_Die function = scope->frame.function_die;
	Dwarf_Die origin = frame_declaring_unit(&scope->frame);
	TRY(scope_globals(function, name, globals));
	if (origin.cu != function.cu)
		TRY(scope_globals(origin, name, globals));
	return NULL;
}

static struct dwfind_error *has_data_symbol(const struct symbols *symbols, const char *name,
					    bool *result)
{
	AUTO_VECTOR symbol_list found = {0};
	TRY(symbols_named(symbols, name, &found));
	*result = false;
	VECTOR_FOREACH(symbol, &found)
		*result |= (*symbol)->kind >= SYMBOL_LABEL;
	return NULL;
}

static bool has_mangled_symbols(const struct symbols *symbols)
{
	struct symbol_span code = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &code) {
		if (starts_with(symbol->name, "_Z") || starts_with(symbol->name, "_R"))
			return true;
	}
	return false;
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

typedef struct dwfind_error *global_search(const struct site_scope *scope, const char *name,
					   variable_list *found);

static const char *last_word(const char *name)
{
	const char *colon = strrchr(name, ':');
	return colon ? colon + 1 : name;
}

static struct dwfind_error *search_own_unit(const struct site_scope *scope, const char *name,
					    variable_list *found)
{
	return globals_in_scope(scope, last_word(name), found);
}

/*
 * A mistyped local's name is in most units, so the symbols must give some hope. That of a global in
 * a namespace is mangled.
 */
static struct dwfind_error *search_all_units(const struct site_scope *scope, const char *name,
					     variable_list *found)
{
	const struct symbols *symbols;
	bool has_symbol = false;
	TRY(image_symbols(scope_image(scope), &symbols));
	TRY(has_data_symbol(symbols, name, &has_symbol));
	if (has_symbol || last_word(name) != name)
		return other_units_globals(scope->source->set->image, last_word(name), found);
	if (image_kind(scope_image(scope)) != IMAGE_PROGRAM || !has_mangled_symbols(symbols))
		return NULL;

	AUTO_VECTOR variable_list all = {0};
	TRY(other_units_globals(scope->source->set->image, name, &all));
	VECTOR_FOREACH(variable, &all) {
		if (strcmp(variable_symbol_name(variable), name) != 0 ||
		    enclosing_die(variable->die).addr != variable->die.addr)
			TRY(VECTOR_PUSH(found, *variable));
	}
	return NULL;
}

/* Searches once for each `key`, however many sites ask. */
static struct dwfind_error *recall(const struct site_scope *scope, const char *key,
				   global_search *search, const char *name, variable_list *found)
{
	struct value_source *source = scope->source;
	TRY_ALLOC(key);
	variable_list *known = map_get_string(&source->globals, key);
	if (!known) {
		AUTO_VECTOR variable_list fresh = {0};
		TRY(search(scope, name, &fresh));
		TRY(keep_spelled(scope, name, &fresh));
		TRY(VECTOR_SETTLE(&fresh, source->arena));
		TRY_ALLOC(known = arena_copy(source->arena, &fresh, 1, sizeof(fresh)));
		TRY(map_put_string(&source->globals, key, known));
	}
	VECTOR_FOREACH(variable, known)
		TRY(VECTOR_PUSH(found, *variable));
	return NULL;
}

static struct dwfind_error *collect(const struct site_scope *scope, const char *name,
				    bool everywhere, variable_list *found)
{
	Dwarf_Die function = scope->frame.function_die;
	const char *key = arena_printf(scope->source->arena, "%p %p %s", (void *)function.cu,
				       (void *)frame_declaring_unit(&scope->frame).cu, name);
	TRY(recall(scope, key, search_own_unit, name, found));
	return found->count == 0 && everywhere ? recall(scope, name, search_all_units, name, found)
					       : NULL;
}

static bool names_differ(const variable_list *found)
{
	VECTOR_FOREACH(variable, found) {
		if (strcmp(variable->name, found->items[0].name) != 0)
			return true;
	}
	return false;
}

struct dwfind_error *global_by_name(const struct site_scope *scope, const char *name,
				    bool everywhere, struct variable *global, struct value *value)
{
	AUTO_VECTOR variable_list found = {0};
	*global = (struct variable){0};
	TRY(collect(scope, name, everywhere, &found));
	if (names_differ(&found))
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
