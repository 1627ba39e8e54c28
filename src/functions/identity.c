#include "functions/identity.h"

#include "base/demangle.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "dwarf/unit_part.h"
#include "functions/template_arguments.h"
#include "target/go_program.h"

#include <dwarf.h>

struct dwfind_error *function_follow(struct function_ref *ref)
{
	die_id link = ref->die->link;
	ref->die = NULL;
	if (link == NO_DIE)
		return NULL;
	const struct unit *unit = debuginfo_unit_of(ref->tree->unit->info, link);
	if (unit != ref->tree->unit) {
		AUTO_ERROR struct dwfind_error *error = unit_functions(unit, &ref->tree);
		if (error)
			return take_if_fatal(&error);
	}
	ref->die = function_tree_find(ref->tree, link);
	return NULL;
}

/* GCC gives the place of a lambda only to its type. */
static void place_by_scope(struct function_ref declared, struct identity *identity)
{
	if (identity->decl_line != 0 || declared.die->scope == NO_INDEX)
		return;
	const struct scope_die *scope = &declared.tree->scopes.items[declared.die->scope];
	if (scope->tag != DW_TAG_namespace) {
		identity->file = unit_file(declared.tree->unit, scope->decl_file);
		identity->decl_line = scope->decl_line;
	}
}

struct dwfind_error *function_identify(const struct function_tree *tree,
				       const struct function_die *die, struct identity *identity)
{
	*identity = (struct identity){0};
	struct function_ref ref = {tree, die};
	bool has_file = false;
	for (unsigned hops = 0; ref.die && hops < MAX_LINK_CHAIN; hops++) {
		die = ref.die;
		identity->last = die->id;
		identity->is_external |= die->is_external;
		if (!identity->name)
			identity->name = die->name;
		if (!identity->linkage_name)
			identity->linkage_name = die->linkage_name;
		if (identity->decl_line == 0)
			identity->decl_line = die->decl_line;
		if (identity->decl_column == 0)
			identity->decl_column = die->decl_column;
		if (!has_file && die->decl_file != NO_INDEX) {
			has_file = true;
			identity->file = unit_file(ref.tree->unit, die->decl_file);
		}
		if (die->link == NO_DIE)
			place_by_scope(ref, identity);
		TRY(function_follow(&ref));
	}
	return NULL;
}

bool is_same_function(const struct identity *a, const struct identity *b)
{
	bool has_same_symbol = compare_strings(symbol_name_of(a), symbol_name_of(b)) == 0;
	if (has_same_symbol && a->is_external && b->is_external)
		return true;
	/* Units may reach one header by different paths. */
	if (a->decl_line != b->decl_line ||
	    (a->file && b->file &&
	     strcmp(path_last_component(a->file->path), path_last_component(b->file->path)) != 0))
		return false;
	if (has_same_symbol || !a->linkage_name || !b->linkage_name)
		return has_same_symbol || compare_strings(a->name, b->name) == 0;
	return demangle_alike(a->linkage_name, b->linkage_name);
}

/* Moves to the end of the chain, which is the DIE that stands in the function's own scope. */
static struct dwfind_error *find_declaration(struct function_ref *ref, const char **name)
{
	*name = NULL;
	struct function_ref next = *ref;
	for (unsigned hops = 0; next.die && hops < MAX_LINK_CHAIN; hops++) {
		*ref = next;
		if (!*name)
			*name = ref->die->name;
		TRY(function_follow(&next));
	}
	return NULL;
}

/* NULL without memory. */
static const char *scope_name(const struct scope_die *scope, struct arena *arena)
{
	if (scope->name)
		return scope->name;
	if (scope->lambda_number)
		return arena_printf(arena, "{lambda#%u}", scope->lambda_number);
	return scope->tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed type}";
}

struct dwfind_error *function_scoped_name(const struct function_tree *tree,
					  const struct function_die *die, struct arena *arena,
					  const char **name)
{
	struct function_ref ref = {tree, die};
	TRY(find_declaration(&ref, name));
	if (!*name || ref.die->scope == NO_INDEX)
		return NULL;

	AUTO_VECTOR VECTOR(const char *) outwards = {0};
	for (unsigned hops = 0; ref.die->scope != NO_INDEX && hops < MAX_LINK_CHAIN; hops++) {
		const struct scope_die *scope = NULL;
		for (uint32_t i = ref.die->scope; i != NO_INDEX; i = scope->parent) {
			scope = &ref.tree->scopes.items[i];
			const char *part;
			TRY_ALLOC(part = scope_name(scope, arena));
			if (!scope->is_inline || !scope->name)
				TRY(VECTOR_PUSH(&outwards, part));
		}
		if (scope->function == NO_INDEX)
			break;
		/* A local class, or a lambda's, goes by the function that it is in. */
		ref.die = &ref.tree->functions.items[scope->function];
		const char *function;
		TRY(find_declaration(&ref, &function));
		if (function)
			TRY(VECTOR_PUSH(&outwards, function));
	}
	AUTO_TEXT struct text text = {0};
	for (size_t i = outwards.count; i-- > 0;) {
		text_append(&text, outwards.items[i]);
		text_append(&text, "::");
	}
	text_append(&text, *name);
	TRY_ALLOC(*name = text_finish(&text, arena));
	return NULL;
}

/*
 * libiberty calls a constructor or destructor after the last class that it has read: for a lambda
 * that is a parameter's type, and for an inherited constructor the base.
 */
static bool is_misnamed(const struct identity *identity, const char *demangled)
{
	const char *name = identity->name;
	const char *colon = strrchr(demangled, ':');
	if (!name || !colon || strcmp(colon + 1, name) == 0)
		return false;
	const char *inherited = strstr(identity->linkage_name, "CI");
	return strcmp(name + (*name == '~'), "<lambda>") == 0 || strcmp(name, "~") == 0 ||
	       (inherited && isdigit((unsigned char)inherited[strlen("CI")]) &&
		!strchr(name, '<') && starts_with(identity->linkage_name, "_Z"));
}

struct dwfind_error *function_qualified_name(const struct function_tree *tree,
					     const struct function_die *die, struct arena *arena,
					     const char **name)
{
	struct identity identity;
	TRY(function_identify(tree, die, &identity));
	/* Only the linkage name tells of a Rust trait, or of a lambda. */
	AUTO_FREE char *demangled =
		identity.linkage_name ? demangle(identity.linkage_name, DEMANGLE_NAME) : NULL;
	if (demangled && !is_misnamed(&identity, demangled)) {
		TRY_ALLOC(*name = arena_strdup(arena, demangled));
		return NULL;
	}
	TRY(function_scoped_name(tree, die, arena, name));
	/* The linkage name may be too new for the demangler, as one with a C++20 constraint is. */
	if (*name && !demangled && identity.linkage_name &&
	    starts_with(identity.linkage_name, "_Z") && !ends_with(*name, ">"))
		return add_template_arguments(tree->unit->info, identity.last, arena, name);
	if (!*name)
		*name = identity.linkage_name;
	return NULL;
}

struct dwfind_error *function_display_name(const struct function_tree *tree,
					   const struct function_die *die, struct arena *arena,
					   const char **name)
{
	if (!image_context(debuginfo_image(tree->unit->info))->demangle) {
		struct identity identity;
		TRY(function_identify(tree, die, &identity));
		*name = identity.linkage_name;
		if (*name)
			return NULL;
	}
	return function_qualified_name(tree, die, arena, name);
}

struct kept_names {
	pthread_mutex_t lock;
	struct map by_die;
};

static struct dwfind_error *start_names(const struct unit *unit, void *zeroed)
{
	(void)unit;
	*(struct kept_names *)zeroed = (struct kept_names){.lock = PTHREAD_MUTEX_INITIALIZER};
	return NULL;
}

static void release_names(void *value)
{
	map_release(&((struct kept_names *)value)->by_die);
}

struct dwfind_error *function_kept_name(const struct function_tree *tree,
					const struct function_die *die, const char **name)
{
	static const struct unit_part_reader reader = {UNIT_NAMES, sizeof(struct kept_names),
						       start_names, release_names};
	void *value;
	TRY(unit_part(tree->unit, &reader, &value));
	struct kept_names *names = value;
	/* All the inlined copies of a function share the name of their origin. */
	bool inherits = die->is_inlined && die->link && !die->name && !die->linkage_name;
	die_id key = inherits ? die->link : die->id;
	HOLD_LOCK(&names->lock);
	*name = map_get(&names->by_die, key);
	if (*name)
		return NULL;
	TRY(function_display_name(tree, die, debuginfo_arena(tree->unit->info), name));
	return *name ? map_put(&names->by_die, key, (void *)*name) : NULL;
}

bool code_is_go(struct image *image, const struct function_tree *tree)
{
	return tree ? tree->language == DW_LANG_Go : image_is_go(image);
}
