#include "explain/related_dies.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "check/die_walk.h"
#include "dwarf/losses.h"
#include "dwarf/unit_map.h"

#include <dwarf.h>

struct call_search {
	const related_list *functions;
	unit_list units;
	related_list found[MAX_WORKERS];
	struct unit_losses losses;
};

struct unit_search {
	struct call_search *search;
	const struct unit *unit;
};

static int compare_related(const void *a, const void *b)
{
	return ORDER(((const struct related_die *)a)->id, ((const struct related_die *)b)->id);
}

const struct related_die *related_die_find(const related_list *dies, die_id id)
{
	size_t at = PARTITION_POINT(i, dies->count, dies->items[i].id < id);
	return at < dies->count && dies->items[at].id == id ? &dies->items[at] : NULL;
}

static struct dwfind_error *add_chain(struct function_ref ref, related_list *dies)
{
	for (int length = 0; ref.die && length < MAX_LINK_CHAIN; length++) {
		const struct function_die *parent = function_parent(ref.tree, ref.die);
		TRY(VECTOR_PUSH(dies, (struct related_die){ref.die->id, ref.die->link,
							   parent ? parent->id : NO_DIE}));
		TRY(function_follow(&ref));
	}
	return NULL;
}

static struct dwfind_error *take_call_site(void *data, const struct walked_die *die)
{
	if (die->tag != DW_TAG_call_site && die->tag != DW_TAG_GNU_call_site)
		return NULL;
	const struct unit_search *in = data;
	die_id id = walked_link(die, SLOT_CALL_ORIGIN) ?: walked_link(die, SLOT_ORIGIN);
	if (id == NO_DIE || !related_die_find(in->search->functions, id))
		return NULL;
	return VECTOR_PUSH(&in->search->found[parallel_worker()],
			   (struct related_die){die->id, id, die->function});
}

static struct dwfind_error *search_unit(void *data, size_t index)
{
	struct call_search *search = data;
	struct unit_search in = {search, search->units.items[index]};
	return unit_losses_add(&search->losses, in.unit, walk_dies(in.unit, take_call_site, &in));
}

static bool has_code(const struct unit *unit)
{
	const struct unit_facts *facts;
	AUTO_ERROR struct dwfind_error *error = unit_facts(unit, &facts);
	return !error && facts->ranges.count > 0;
}

/* A call site names a DIE of its own unit, or of one that LTO or dwz made to be shared. */
static struct dwfind_error *choose_units(struct debuginfo *info, struct call_search *search)
{
	unit_list *units = &search->units;
	bool is_shared = false;
	VECTOR_FOREACH(function, search->functions) {
		const struct unit *unit = debuginfo_unit_of(info, function->id);
		is_shared = is_shared || !has_code(unit);
		if (units->count == 0 || units->items[units->count - 1] != unit)
			TRY(VECTOR_PUSH(units, unit));
	}
	if (!is_shared)
		return NULL;
	units->count = 0;
	struct unit_span all = debuginfo_units(info);
	VECTOR_FOREACH(unit, &all) {
		if (has_code(unit))
			TRY(VECTOR_PUSH(units, unit));
	}
	return NULL;
}

static void call_search_release(struct call_search *search)
{
	vector_release(&search->units);
	for (size_t i = 0; i < COUNT_OF(search->found); i++)
		vector_release(&search->found[i]);
	unit_losses_release(&search->losses);
}

static struct dwfind_error *add_call_sites(const struct lookup *lookup, related_list *dies)
{
	CLEANUP(call_search_release) struct call_search search = {.functions = dies};
	TRY(choose_units(lookup->info, &search));
	TRY(parallel_for(image_context(lookup->image)->jobs, search.units.count, search_unit,
			 &search));
	unit_losses_warn(&search.losses, lookup->info);
	for (size_t i = 0; i < COUNT_OF(search.found); i++) {
		VECTOR_FOREACH(site, &search.found[i])
			TRY(VECTOR_PUSH(dies, *site));
	}
	VECTOR_SORT(dies, compare_related);
	return NULL;
}

struct dwfind_error *find_related_dies(const struct lookup *lookup, related_list *dies)
{
	VECTOR_FOREACH(candidate, &lookup->candidates) {
		if (candidate->verdict != VERDICT_OTHER_FILE)
			TRY(add_chain((struct function_ref){candidate->tree, candidate->die},
				      dies));
	}
	VECTOR_SORT(dies, compare_related);
	VECTOR_UNIQUE(dies, compare_related);
	return dies->count > 0 ? add_call_sites(lookup, dies) : NULL;
}
