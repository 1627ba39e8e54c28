#include "find/definitions.h"

#include "base/parallel.h"
#include "base/text.h"
#include "find/names/names.h"
#include "find/row_places.h"

/* What tells one definition from another, and where the lookup holds it. */
struct definition_key {
	const char *generic; /* The name without template arguments. */
	const struct source_file *file;
	uint32_t decl_line;
	size_t index;
	struct definition_key *next; /* With the same hash. */
};

struct known_name {
	const char *name;
	const char *generic;
};

static struct dwfind_error *know_name(struct findings *findings, const char *name,
				      struct known_name *known)
{
	known->name = known->generic = name;
	if (strpbrk(name, "<["))
		TRY_ALLOC(known->generic = name_without_arguments(name, &findings->lookup->arena));
	return NULL;
}

static struct dwfind_error *name_by_die(struct findings *findings,
					const struct candidate *candidate, struct known_name *known)
{
	struct arena *arena = &findings->lookup->arena;
	uint64_t key = (uintptr_t)candidate->linkage_name;
	struct known_name *stored = key ? map_get(&findings->names, key) : NULL;
	if (stored) {
		*known = *stored;
		return NULL;
	}
	const char *name = candidate->name;
	if (key || !language_is_c(candidate->tree->language))
		TRY(function_display_name(candidate->tree, candidate->die, arena, &name));
	TRY(know_name(findings, name ? name : candidate->name, known));
	if (!key)
		return NULL;
	TRY_ALLOC(stored = arena_copy(arena, known, 1, sizeof(*known)));
	return map_put(&findings->names, key, stored);
}

/* Gives the definition that `wanted` describes, which is added if it is new. */
static struct dwfind_error *find_definition(struct findings *findings,
					    const struct definition *wanted, const char *generic,
					    struct definition **definition)
{
	struct lookup *lookup = findings->lookup;
	uint64_t hash = hash_string(generic) + (uintptr_t)wanted->file * wanted->decl_line;
	struct definition_key *first = map_get(&findings->keys, hash);
	struct definition_key *key = first;
	while (key && (key->file != wanted->file || key->decl_line != wanted->decl_line ||
		       compare_strings(key->generic, generic) != 0))
		key = key->next;
	if (!key) {
		TRY_ALLOC(key = ARENA_NEW(&lookup->arena, struct definition_key, 1));
		*key = (struct definition_key){generic, wanted->file, wanted->decl_line,
					       lookup->definitions.count, first};
		TRY(VECTOR_PUSH(&lookup->definitions, *wanted));
		TRY(map_put(&findings->keys, hash, key));
	}
	*definition = &lookup->definitions.items[key->index];
	return NULL;
}

static struct dwfind_error *add(struct findings *findings, const struct candidate *candidate,
				struct known_name known, const struct instance *instance,
				enum evidence evidence)
{
	struct definition wanted = {
		.name = known.name, .base_name = known.name, .evidence = evidence};
	if (candidate) {
		wanted.base_name = candidate->name;
		wanted.file = candidate->file;
		wanted.decl_line = candidate->decl_line;
	}
	struct definition *definition;
	TRY(find_definition(findings, &wanted, known.generic, &definition));
	if (compare_strings(definition->name, known.name) != 0)
		definition->name = known.generic;
	if (evidence < definition->evidence)
		definition->evidence = evidence;
	return VECTOR_PUSH(&definition->instances, *instance);
}

struct dwfind_error *findings_add(struct findings *findings, const struct candidate *candidate,
				  const struct instance *instance, enum evidence evidence)
{
	struct known_name known;
	TRY(name_by_die(findings, candidate, &known));
	return add(findings, candidate, known, instance, evidence);
}

struct dwfind_error *findings_add_by_symbol(struct findings *findings,
					    const struct candidate *candidate,
					    const struct instance *instance)
{
	struct lookup *lookup = findings->lookup;
	const char *name;
	TRY(symbol_display_name(lookup->image, instance->symbol, &lookup->arena, &name));
	struct known_name known;
	TRY(know_name(findings, name, &known));
	return add(findings, candidate, known, instance,
		   candidate ? EVIDENCE_CODE : EVIDENCE_SYMBOL_ONLY);
}

static die_id id_of(const struct instance *instance)
{
	return instance->die ? instance->die->id : UINT64_MAX;
}

static int by_entry(const void *left, const void *right)
{
	const struct instance *a = left;
	const struct instance *b = right;
	return a->entry != b->entry ? ORDER(a->entry, b->entry) : ORDER(id_of(a), id_of(b));
}

/* GNU ld points the DIEs of a C++ inline function's dropped copies at the copy that it kept. */
static void drop_repeats(struct definition *definition)
{
	size_t kept = 0;
	const struct instance *first_here = NULL;
	VECTOR_FOREACH(instance, &definition->instances) {
		bool is_same_place = first_here && first_here->entry == instance->entry;
		if (is_same_place &&
		    (first_here->tree != instance->tree ||
		     (instance->kind == INSTANCE_COPY && first_here->kind == INSTANCE_COPY)))
			continue;
		if (!is_same_place)
			first_here = &definition->instances.items[kept];
		definition->instances.items[kept++] = *instance;
	}
	definition->instances.count = kept;
}

static int by_place(const void *left, const void *right)
{
	const struct definition *a = left;
	const struct definition *b = right;
	if (a->file != b->file)
		return compare_strings(a->file ? a->file->path : NULL,
				       b->file ? b->file->path : NULL);
	if (a->decl_line != b->decl_line)
		return ORDER(a->decl_line, b->decl_line);
	int order = strcmp(a->name, b->name);
	return order != 0 ? order : by_entry(a->instances.items, b->instances.items);
}

static struct dwfind_error *finish_definition(void *data, size_t index)
{
	struct definition *definition = &((struct lookup *)data)->definitions.items[index];
	VECTOR_SORT(&definition->instances, by_entry);
	drop_repeats(definition);
	if (definition->decl_line == 0 || !definition->file)
		place_by_rows(definition);
	return NULL;
}

struct dwfind_error *findings_finish(struct findings *findings)
{
	struct lookup *lookup = findings->lookup;
	size_t kept = 0;
	VECTOR_FOREACH(definition, &lookup->definitions)
		if (definition->instances.count > 0)
			lookup->definitions.items[kept++] = *definition;
		else
			vector_release(&definition->instances);
	lookup->definitions.count = kept;
	TRY(parallel_for(image_context(lookup->image)->jobs, lookup->definitions.count,
			 finish_definition, lookup));
	VECTOR_SORT(&lookup->definitions, by_place);
	return NULL;
}

void findings_release(struct findings *findings)
{
	map_release(&findings->keys);
	map_release(&findings->names);
	vector_release(&findings->bodies);
}
