#include "find/lookup.h"

#include "base/path.h"
#include "dwarf/stand_ins.h"
#include "find/in_modules.h"
#include "find/moved_bodies.h"
#include "find/symbol_evidence.h"

enum {
	RECENT_ORIGINS = 1021, /* Many instances share one. */
};

static struct candidate *candidate_for(const struct lookup *lookup, die_id id)
{
	struct candidate *all = lookup->candidates.items;
	size_t index = PARTITION_POINT(i, lookup->candidates.count, all[i].die->id < id);
	return index < lookup->candidates.count && all[index].die->id == id ? &all[index] : NULL;
}

static void mark_origins(const struct lookup *lookup)
{
	die_id recent[RECENT_ORIGINS] = {NO_DIE};
	VECTOR_FOREACH(instance, &lookup->candidates) {
		die_id link = instance->verdict == VERDICT_INSTANCE ? instance->die->link : NO_DIE;
		if (link == NO_DIE || recent[link % RECENT_ORIGINS] == link)
			continue;
		recent[link % RECENT_ORIGINS] = link;
		struct candidate *origin = candidate_for(lookup, link);
		while (origin && origin->verdict != VERDICT_ORIGIN &&
		       origin->verdict != VERDICT_INSTANCE) {
			origin->verdict = VERDICT_ORIGIN;
			origin = candidate_for(lookup, origin->die->link);
		}
	}
}

static void pass_over(const struct lookup *lookup, struct definition *definition)
{
	VECTOR_FOREACH(instance, &definition->instances) {
		struct candidate *candidate =
			instance->die ? candidate_for(lookup, instance->die->id) : NULL;
		if (candidate) {
			candidate->verdict = VERDICT_OTHER_FILE;
			candidate->file = definition->file;
			candidate->decl_line = definition->decl_line;
		}
	}
	vector_release(&definition->instances);
}

static void drop_other_files(struct lookup *lookup, const char *file)
{
	size_t kept = 0;
	VECTOR_FOREACH(definition, &lookup->definitions) {
		if (definition->file && source_file_matches(definition->file, file))
			lookup->definitions.items[kept++] = *definition;
		else
			pass_over(lookup, definition);
	}
	lookup->definitions.count = kept;
}

static struct dwfind_error *answer(struct lookup *lookup, struct query query)
{
	struct image *image = lookup->image;
	lookup->basis = image_basis(image);
	CLEANUP(findings_release) struct findings findings = {.lookup = lookup};
	lookup->missing = image_debuginfo(image, &lookup->info);
	TRY(take_if_fatal(&lookup->missing));
	if (lookup->missing)
		lookup->info = NULL;
	else
		TRY(matches_collect(lookup, &query, &findings.bodies));

	TRY(image_symbols(image, &findings.symbols));
	if (query.name)
		mark_origins(lookup);
	TRY(findings_add_instances(&findings));
	TRY(findings_add_symbols(&findings, &query));
	TRY(findings_take_coroutine_parts(&findings, &query));
	TRY(findings_add_bodies(&findings));
	TRY(findings_finish(&findings));
	if (query.file)
		drop_other_files(lookup, query.file);
	return NULL;
}

struct dwfind_error *lookup_function(struct image *image, const char *name, const char *file,
				     struct lookup *lookup)
{
	*lookup = (struct lookup){.image = image};
	struct name_pattern pattern;
	if (name)
		TRY(name_pattern_parse(name, &lookup->arena, &pattern));
	return answer(lookup, (struct query){.name = name ? &pattern : NULL, .file = file});
}

struct dwfind_error *lookup_all(struct image *image, const char *prefix, struct lookup *lookup)
{
	*lookup = (struct lookup){.image = image};
	return answer(lookup, (struct query){.prefix = prefix});
}

struct dwfind_error *lookup_in_target(struct dwfind_target *target, const char *name,
				      const char *file, struct lookup *lookup)
{
	TRY(lookup_function(target_image(target, 0), name, file, lookup));
	for (size_t i = 1; lookup->definitions.count == 0 && i < target_image_count(target); i++) {
		AUTO_LOOKUP struct lookup other;
		TRY(lookup_function(target_image(target, i), name, file, &other));
		if (other.definitions.count > 0) {
			struct lookup first = *lookup;
			*lookup = other;
			other = first;
		}
	}
	return lookup->definitions.count ? NULL
					 : lookup_in_loaded_modules(target, name, file, lookup);
}

struct dwfind_error *lookup_add_caveat(const struct lookup *lookup, struct caveats caveats)
{
	if (!lookup->missing)
		return NULL;
	const char *why = dwfind_error_message(lookup->missing);
	const struct dwfind_remedy *remedy = dwfind_error_remedies(lookup->missing);
	if (lookup->basis.code && !lookup->info)
		return caveat_suggest(caveats, DWFIND_MESSAGE_WARNING, remedy, "no-debuginfo",
				      "answering from %s, with no %s: %s", lookup->basis.name,
				      lookup->basis.lacks, why);
	if (lookup->info)
		return caveat_suggest(caveats, DWFIND_MESSAGE_WARNING, remedy, "incomplete",
				      "the answer may be incomplete: %s", why);
	return caveat_suggest(
		caveats, DWFIND_MESSAGE_WARNING, remedy, "no-debuginfo",
		"answering from the symbol table, which lacks inlined copies and lines: %s", why);
}

void lookup_warn(const struct lookup *lookup)
{
	dwfind_error_free(lookup_add_caveat(
		lookup, (struct caveats){.context = image_context(lookup->image)}));
}

void lookup_release(struct lookup *lookup)
{
	VECTOR_FOREACH(definition, &lookup->definitions)
		vector_release(&definition->instances);
	vector_release(&lookup->definitions);
	vector_release(&lookup->candidates);
	error_release(&lookup->missing);
	arena_release(&lookup->arena);
}
