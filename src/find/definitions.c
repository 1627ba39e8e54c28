#include "find/definitions.h"

#include "base/text.h"
#include "find/names/names.h"
#include "find/row_places.h"

#include <sys/param.h>

enum {
	CANDIDATES_PER_STEP = 2048,
	CANDIDATES_PER_ROUND = 32 * CANDIDATES_PER_STEP,
};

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
	uint64_t hash; /* Of `generic`. */
};

static struct dwfind_error *know_name(struct arena *arena, const char *name,
				      struct known_name *known)
{
	known->name = known->generic = name;
	if (strpbrk(name, "<["))
		TRY_ALLOC(known->generic = name_without_arguments(name, arena));
	known->hash = hash_string(known->generic);
	return NULL;
}

static struct dwfind_error *name_by_die(struct findings *findings,
					const struct candidate *candidate, struct known_name *known)
{
	struct namer *namer = &findings->namers[parallel_worker()];
	uint64_t key = (uintptr_t)candidate->linkage_name;
	struct known_name *stored = key ? map_get(&namer->names, key) : NULL;
	if (stored) {
		*known = *stored;
		return NULL;
	}
	const char *name = candidate->name;
	if (key || !language_is_c(candidate->tree->language))
		TRY(function_display_name(candidate->tree, candidate->die, &namer->arena, &name));
	TRY(know_name(&namer->arena, name ? name : candidate->name, known));
	if (!key)
		return NULL;
	TRY_ALLOC(stored = arena_copy(&namer->arena, known, 1, sizeof(*known)));
	return map_put(&namer->names, key, stored);
}

static bool is_same_text(const char *a, const char *b)
{
	return a == b || strcmp(a, b) == 0;
}

/* Gives the definition that `wanted` describes, which is added if it is new. */
static struct dwfind_error *find_definition(struct findings *findings,
					    const struct definition *wanted,
					    struct known_name known, struct definition **definition)
{
	struct lookup *lookup = findings->lookup;
	uint64_t hash = known.hash + (uintptr_t)wanted->file * wanted->decl_line;
	struct definition_key *first = map_get(&findings->keys, hash);
	struct definition_key *key = first;
	while (key && (key->file != wanted->file || key->decl_line != wanted->decl_line ||
		       !is_same_text(key->generic, known.generic)))
		key = key->next;
	if (!key) {
		TRY_ALLOC(key = ARENA_NEW(&lookup->arena, struct definition_key, 1));
		*key = (struct definition_key){known.generic, wanted->file, wanted->decl_line,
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
	TRY(find_definition(findings, &wanted, known, &definition));
	if (definition->name != known.generic && !is_same_text(definition->name, known.name))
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

struct described {
	struct instance instance;
	struct known_name known;
};

/* Some candidates, which all cores describe before one adds them in their order. */
struct round {
	struct findings *findings;
	const struct candidate *candidates;
	size_t count;
	struct described *described;
};

static struct dwfind_error *describe_some(void *data, size_t step)
{
	const struct round *round = data;
	size_t end = MIN((step + 1) * CANDIDATES_PER_STEP, round->count);
	for (size_t i = step * CANDIDATES_PER_STEP; i < end; i++) {
		const struct candidate *candidate = &round->candidates[i];
		if (candidate->verdict != VERDICT_INSTANCE)
			continue;
		/* In C, a linkage name is a hidden alias, such as glibc's __GI_malloc. */
		bool has_mangled_name =
			candidate->linkage_name && !language_is_c(candidate->tree->language);
		TRY(instance_of_die(round->findings->symbols,
				    (struct function_ref){candidate->tree, candidate->die},
				    has_mangled_name ? candidate->linkage_name : candidate->name,
				    &round->described[i].instance));
		TRY(name_by_die(round->findings, candidate, &round->described[i].known));
	}
	return NULL;
}

struct dwfind_error *findings_add_instances(struct findings *findings)
{
	const struct lookup *lookup = findings->lookup;
	size_t count = lookup->candidates.count;
	AUTO_FREE struct described *described =
		calloc(MIN(count, CANDIDATES_PER_ROUND) + 1, sizeof(*described));
	TRY_ALLOC(described);
	for (size_t first = 0; first < count; first += CANDIDATES_PER_ROUND) {
		struct round round = {findings, &lookup->candidates.items[first],
				      MIN(count - first, CANDIDATES_PER_ROUND), described};
		TRY(parallel_for(image_context(lookup->image)->jobs,
				 howmany(round.count, CANDIDATES_PER_STEP), describe_some, &round));
		for (size_t i = 0; i < round.count; i++)
			if (round.candidates[i].verdict == VERDICT_INSTANCE)
				TRY(add(findings, &round.candidates[i], described[i].known,
					&described[i].instance, EVIDENCE_CODE));
	}
	return NULL;
}

struct dwfind_error *findings_add_by_symbol(struct findings *findings,
					    const struct candidate *candidate,
					    const struct instance *instance)
{
	struct lookup *lookup = findings->lookup;
	const char *name;
	TRY(symbol_display_name(lookup->image, instance->symbol, &lookup->arena, &name));
	struct known_name known;
	TRY(know_name(&lookup->arena, name, &known));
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
	for (struct namer *namer = findings->namers; namer < findings->namers + MAX_WORKERS;
	     namer++) {
		map_release(&namer->names);
		arena_absorb(&findings->lookup->arena, &namer->arena);
	}
	vector_release(&findings->bodies);
}
