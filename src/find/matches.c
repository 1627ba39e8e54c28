#include "find/matches.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "dwarf/losses.h"
#include "find/file_units.h"
#include "find/index_builder.h"
#include "find/name_index.h"
#include "functions/bodies.h"

#include <dwarf.h>

enum {
	MANY_CANDIDATES = 1 << 16,
};

struct unit_matches {
	bool is_read;
	VECTOR(struct candidate) candidates;
	struct candidate *place; /* Where they go among those of all units. */
	function_ref_list bodies;
	struct arena arena; /* The DIEs of candidates that their tree has set aside. */
};

struct search {
	const struct query *query;
	struct debuginfo *info;
	struct unit_matches *by_unit;
	unit_list round; /* The units to read next. */
	struct unit_losses losses;
	struct index_builder *builder; /* Only in a pass over all units. */
};

static void search_release(struct search *search)
{
	for (size_t i = 0; search->by_unit && i < debuginfo_units(search->info).count; i++) {
		vector_release(&search->by_unit[i].candidates);
		vector_release(&search->by_unit[i].bodies);
		arena_release(&search->by_unit[i].arena);
	}
	free(search->by_unit);
	vector_release(&search->round);
	unit_losses_release(&search->losses);
	index_builder_free(&search->builder);
}

/* The quick test, for each function of a tree. The names lie all over their section. */
static void test_own_names(const struct name_pattern *name, const struct function_tree *tree,
			   bool *passes)
{
	const struct function_die *dies = tree->functions.items;
	for (size_t i = 0; i < tree->functions.count; i++) {
		function_prefetch_names(&tree->functions, i);
		passes[i] = (dies[i].name || dies[i].linkage_name) &&
			    name_may_match(name, (struct function_ref){tree, &dies[i]});
	}
}

static struct dwfind_error *idle_that_may_match(const struct name_pattern *name,
						const struct function_tree *tree,
						struct arena *arena, function_die_list *dies)
{
	TRY(function_tree_read_idle(tree, dies));
	size_t kept = 0;
	for (size_t i = 0; i < dies->count; i++) {
		function_prefetch_names(dies, i);
		if (name_may_match(name, (struct function_ref){tree, &dies->items[i]}))
			dies->items[kept++] = dies->items[i];
	}
	dies->count = kept;
	return kept > 0 ? VECTOR_SETTLE(dies, arena) : NULL;
}

static struct dwfind_error *chain_may_match(const struct name_pattern *name,
					    struct function_ref ref, const bool *own_name_passes,
					    bool *may_match)
{
	const struct function_tree *home = ref.tree;
	bool is_at_home = true;
	*may_match = false;
	for (unsigned hops = 0; ref.die && hops < MAX_LINK_CHAIN && !*may_match; hops++) {
		is_at_home &= ref.tree == home;
		*may_match = is_at_home ? own_name_passes[ref.die - home->functions.items]
					: name_may_match(name, ref);
		TRY(function_follow(&ref));
	}
	return NULL;
}

static enum verdict first_verdict(const struct function_tree *tree, const struct function_die *die)
{
	if (die_is_instance(tree, die))
		return VERDICT_INSTANCE;
	if (die->is_discarded)
		return VERDICT_DISCARDED;
	if (die->is_declaration)
		return VERDICT_DECLARATION;
	return die->is_abstract || die->is_inlined ? VERDICT_CODE_IS_GONE : VERDICT_NO_EVIDENCE;
}

static struct dwfind_error *consider(const struct query *query, struct function_ref ref,
				     struct unit_matches *found)
{
	bool matches;
	struct identity identity;
	TRY(function_identify(ref.tree, ref.die, &identity));
	if (query->name)
		TRY(name_matches(query->name, ref, &identity, &matches));
	else
		matches = !query->file || !is_body_name(identity.name);
	if (!matches || (!identity.name && !identity.linkage_name))
		return NULL;
	struct candidate candidate = {
		.tree = ref.tree,
		.die = ref.die,
		.name = identity.name ? identity.name : identity.linkage_name,
		.linkage_name = identity.linkage_name,
		.file = identity.file,
		.decl_line = identity.decl_line,
		.verdict = first_verdict(ref.tree, ref.die),
	};
	/* A function whose DIEs name no file is judged later, by its rows. */
	if (query->file && identity.file && !source_file_matches(identity.file, query->file)) {
		if (!query->name)
			return NULL;
		if (candidate.verdict == VERDICT_INSTANCE)
			candidate.verdict = VERDICT_OTHER_FILE;
	}
	return VECTOR_PUSH(&found->candidates, candidate);
}

static struct dwfind_error *match_bodies(const struct name_pattern *name,
					 const struct function_tree *tree,
					 function_ref_list *bodies)
{
	AUTO_ARENA struct arena arena = {0};
	VECTOR_FOREACH(die, &tree->functions) {
		struct function_ref body = {tree, die};
		const char *source = NULL;
		bool matches = false;
		if (die_is_instance(tree, die))
			TRY(body_source(body, &arena, &source));
		if (source && name)
			TRY(name_means(name, source, &matches));
		else
			matches = source != NULL;
		if (matches)
			TRY(VECTOR_PUSH(bodies, body));
	}
	return NULL;
}

/* It reads every unit, so it follows no link back from a declaration, and it cannot fail. */
static bool is_bare_star(const struct query *query)
{
	return query->name && !query->file && strcmp(query->name->text, "*") == 0;
}

static struct dwfind_error *match_unit(const struct search *search, const struct unit *unit)
{
	const struct query *query = search->query;
	struct unit_matches *found = &search->by_unit[unit->index];
	const struct function_tree *tree;
	TRY(unit_functions(unit, &tree));
	TRY(index_builder_add(search->builder, tree));
	AUTO_FREE bool *own_name_passes = NULL;
	AUTO_VECTOR function_die_list idle = {0};
	if (query->name) {
		if (!is_bare_star(query))
			TRY(idle_that_may_match(query->name, tree, &found->arena, &idle));
		TRY_ALLOC(own_name_passes = calloc(tree->functions.count + 1, sizeof(bool)));
		test_own_names(query->name, tree, own_name_passes);
	}
	size_t next_idle = 0;
	VECTOR_FOREACH(die, &tree->functions) {
		while (next_idle < idle.count && idle.items[next_idle].id < die->id)
			TRY(consider(query, (struct function_ref){tree, &idle.items[next_idle++]},
				     found));
		struct function_ref ref = {tree, die};
		bool may_match = !die->is_declaration;
		if (query->name)
			TRY(chain_may_match(query->name, ref, own_name_passes, &may_match));
		if (may_match)
			TRY(consider(query, ref, found));
	}
	while (next_idle < idle.count)
		TRY(consider(query, (struct function_ref){tree, &idle.items[next_idle++]}, found));
	if ((query->name || query->file) && tree_may_have_bodies(tree))
		TRY(match_bodies(query->name, tree, &found->bodies));
	uint32_t file_limit;
	if (found->candidates.count > 0)
		TRY(unit_file_limit(unit, &file_limit));
	return function_tree_damage(tree);
}

static struct dwfind_error *read_unit(void *data, size_t index)
{
	struct search *search = data;
	const struct unit *unit = search->round.items[index];
	return unit_losses_add(&search->losses, unit, match_unit(search, unit));
}

static struct dwfind_error *read_round(struct search *search)
{
	size_t unread = 0;
	VECTOR_FOREACH(unit, &search->round) {
		if (!search->by_unit[(*unit)->index].is_read && (*unit)->type != DW_UT_type)
			search->round.items[unread++] = *unit;
		search->by_unit[(*unit)->index].is_read = true;
	}
	search->round.count = unread;
	return parallel_for(image_context(debuginfo_image(search->info))->jobs, unread, read_unit,
			    search);
}

/* An instance need not name its function, nor list its file, where its origin is in another unit.
 */
static struct dwfind_error *follow_links_back(struct search *search)
{
	for (unsigned hops = 0; hops < MAX_LINK_CHAIN; hops++) {
		AUTO_VECTOR die_id_list origins = {0};
		VECTOR_FOREACH(unit, &search->round)
			VECTOR_FOREACH(candidate, &search->by_unit[(*unit)->index].candidates)
				if (!candidate->die->is_inlined)
					TRY(VECTOR_PUSH(&origins, candidate->die->id));
		if (origins.count == 0)
			break;
		search->round.count = 0;
		TRY(units_linking_to(search->info, &origins, &search->round));
		TRY(read_round(search));
	}
	return NULL;
}

static struct dwfind_error *choose_units(struct search *search)
{
	const struct query *query = search->query;
	const struct name_pattern *name = query->name;
	if (name && name->stem)
		return units_naming(search->info, name->stem, &search->round);
	if (query->file)
		return units_listing_file(search->info, query->file, &search->round);
	if (name && name->style == NAME_GLOB && !strstr(name->text, "::") && !is_bare_star(query))
		return units_matching(search->info, name->text, &search->round);
	/* A list has no declarations among its candidates, so it could not follow their links. */
	bool links_across = true;
	if (query->prefix)
		TRY(functions_link_across(search->info, &links_across));
	if (!links_across) {
		AUTO_ARENA struct arena arena = {0};
		const char *glob;
		TRY_ALLOC(glob = arena_printf(&arena, "%s*", query->prefix));
		return units_matching(search->info, glob, &search->round);
	}
	struct unit_span all = debuginfo_units(search->info);
	VECTOR_FOREACH(unit, &all)
		TRY(VECTOR_PUSH(&search->round, unit));
	return NULL;
}

static struct dwfind_error *read_units(struct search *search)
{
	TRY(choose_units(search));
	if (search->round.count == debuginfo_units(search->info).count) {
		TRY(index_builder_start(search->info, &search->builder));
		TRY(read_round(search));
		return index_builder_finish(search->builder);
	}
	bool links_across;
	TRY(read_round(search));
	TRY(functions_link_across(search->info, &links_across));
	return links_across ? follow_links_back(search) : NULL;
}

static struct dwfind_error *move_candidates(void *by_unit, size_t index)
{
	struct unit_matches *found = (struct unit_matches *)by_unit + index;
	if (found->candidates.count > 0)
		memcpy(found->place, found->candidates.items,
		       found->candidates.count * sizeof(*found->place));
	vector_release(&found->candidates);
	return NULL;
}

struct dwfind_error *matches_collect(struct lookup *lookup, const struct query *query,
				     function_ref_list *bodies)
{
	CLEANUP(search_release) struct search search = {.query = query, .info = lookup->info};
	size_t unit_count = debuginfo_units(search.info).count;
	TRY_ALLOC(search.by_unit = calloc(unit_count + 1, sizeof(*search.by_unit)));
	TRY(read_units(&search));
	size_t total = 0;
	for (size_t i = 0; i < unit_count; i++)
		total += search.by_unit[i].candidates.count;
	TRY(VECTOR_RESERVE(&lookup->candidates, total));
	ask_for_huge_pages(lookup->candidates.items, total * sizeof(struct candidate));
	for (size_t i = 0; i < unit_count; i++) {
		if (search.by_unit[i].candidates.count > 0)
			search.by_unit[i].place =
				lookup->candidates.items + lookup->candidates.count;
		lookup->candidates.count += search.by_unit[i].candidates.count;
		VECTOR_FOREACH(body, &search.by_unit[i].bodies)
			TRY(VECTOR_PUSH(bodies, *body));
		arena_absorb(&lookup->arena, &search.by_unit[i].arena);
	}
	TRY(parallel_for(total >= MANY_CANDIDATES ? image_context(lookup->image)->jobs : 1,
			 unit_count, move_candidates, search.by_unit));
	lookup->missing = unit_losses_summary(&search.losses, search.info);
	return NULL;
}
