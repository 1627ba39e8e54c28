#include "points/sites.h"

#include "base/options.h"
#include "base/parallel.h"
#include "base/text.h"
#include "functions/owners.h"
#include "points/cautions.h"
#include "points/resolvers.h"
#include "points/site_limit.h"

#include <sys/param.h>

enum {
	SITES_PER_STEP = 256,
};

static struct dwfind_error *resolve_function(struct dwfind_target *target,
					     const struct point *point, struct site_set *set)
{
	TRY(lookup_in_target(target, point->function, point->file, &set->lookup));
	set->image = set->lookup.image;
	if (set->lookup.definitions.count == 0)
		return lookup_failure(&set->lookup, point->function, point->file);
	TRY(site_set_check_lookup(set));
	if (point->kind == POINT_OFFSET && point->offset > 0)
		TRY(resolve_offset(set, point));
	else if (point->kind == POINT_PATTERN || point->kind == POINT_EVERY_LINE ||
		 (point->kind == POINT_FUNCTION_LINE && point->line > 0))
		TRY(resolve_function_lines(set, point));
	else if (point->kind == POINT_EXIT)
		TRY(resolve_exits(set, point));
	else if (point->kind == POINT_CALL)
		TRY(resolve_calls(set, point));
	else
		TRY(resolve_entries(set, point));
	return lookup_add_caveat(&set->lookup, site_caveats(set, NULL));
}

typedef struct dwfind_error *resolver(struct site_set *set, const struct point *point);

/* Where no image has the point, the program's reason is the one given. */
static struct dwfind_error *resolve_in_any_image(struct dwfind_target *target,
						 const struct point *point, resolver *resolve,
						 struct site_set *set)
{
	AUTO_ERROR struct dwfind_error *first = resolve(set, point);
	for (size_t i = 1; first && set->sites.count == 0 && i < target_image_count(target); i++) {
		set->image = target_image(target, i);
		AUTO_ERROR struct dwfind_error *error = resolve(set, point);
		if (!error)
			return NULL;
	}
	return TAKE(first);
}

static struct dwfind_error *resolve_point(struct dwfind_target *target, const struct point *point,
					  struct site_set *set)
{
	if (point->kind == POINT_MARKER)
		return resolve_in_any_image(target, point, resolve_marker, set);
	if (point->kind == POINT_ADDRESS)
		return resolve_address(set, point);
	if (!point->function)
		return resolve_in_any_image(target, point, resolve_file_lines, set);
	return resolve_function(target, point, set);
}

static struct dwfind_error *drop_inlined(struct site_set *set, const struct point *point)
{
	size_t kept = 0;
	VECTOR_FOREACH(site, &set->sites) {
		if (!site->die || !site->die->is_inlined)
			set->sites.items[kept++] = *site;
		else
			TRY(site_set_skip(set, site, "no-inlines",
					  "it is inlined, and inlined copies were not asked for"));
	}
	size_t dropped = set->sites.count - kept;
	set->sites.count = kept;
	if (kept > 0)
		return NULL;
	return error_suggest(
		error_new(DWFIND_ERROR_REFUSED,
			  "'%s' has only %zu inlined site%s, and those were not asked for",
			  point->text, dropped, plural(dropped)),
		REMEDY(KEEP_INLINES, NULL));
}

/* Each line of FUNC:* is counted by itself. Any other point has one count for all its sites. */
static uint32_t counter_of(const struct point *point, const struct site *site)
{
	return point->kind == POINT_EVERY_LINE ? site->line : 0;
}

static struct dwfind_error *drop_branches(struct site_set *set, const struct point *point)
{
	AUTO_MAP struct map short_counters = {0};
	size_t kept = 0;
	VECTOR_FOREACH(site, &set->sites) {
		if (!site->shown.branch) {
			set->sites.items[kept++] = *site;
			continue;
		}
		TRY(map_put(&short_counters, counter_of(point, site), set));
		TRY(site_set_skip(set, site, "branch",
				  "only one way out of its condition belongs to the point"));
	}
	size_t dropped = set->sites.count - kept;
	set->sites.count = kept;
	if (kept == 0)
		return error_suggest(
			error_new(DWFIND_ERROR_REFUSED,
				  "'%s' has no instruction of its own: it is only %s out of a "
				  "conditional jump or move, which a plain probe cannot tell from "
				  "the other",
				  point->text, dropped == 1 ? "one way" : "ways"),
			REMEDY(USE_BRANCHES, NULL));
	if (dropped == 0)
		return NULL;
	VECTOR_FOREACH(site, &set->sites)
		if (map_get(&short_counters, counter_of(point, site)))
			TRY(site_add_note(set, site, "inexact-count",
					  "it also runs on a way out of a branch, which a plain "
					  "probe misses"));
	return caveat_suggest(site_caveats(set, NULL), DWFIND_MESSAGE_NOTE,
			      REMEDY(USE_BRANCHES, NULL), "branch-sites",
			      "'%s' has %zu branch site%s, left out here", point->text, dropped,
			      plural(dropped));
}

/* Whether two sites at one address each stand for a run of their own. */
static bool is_other_call(const struct site *first, const struct site *site)
{
	if (site->shown.call && site->die == first->die)
		return site->callee.die != first->callee.die;
	if (site->shown.exit || site->shown.call)
		return site->die != first->die && site->tree == first->tree && site->die &&
		       first->die &&
		       function_outermost(site->tree, site->die) ==
			       function_outermost(first->tree, first->die);
	if (site->die == first->die || !site->die || !site->die->is_inlined)
		return false;
	if (site->is_entry || site->line != first->line)
		return site->is_entry && first->is_entry;
	return first->die && site->tree == first->tree &&
	       function_outermost(site->tree, site->die) ==
		       function_outermost(first->tree, first->die);
}

/* The kernel refuses a second probe of one event at one address. */
static struct dwfind_error *merge_by_address(struct site_set *set, const struct point *point)
{
	size_t kept = 0;
	VECTOR_FOREACH(site, &set->sites) {
		struct site *first = NULL;
		for (size_t i = kept; i-- > 0 && set->sites.items[i].address == site->address;)
			if (set->sites.items[i].shown.branch == site->shown.branch &&
			    counter_of(point, &set->sites.items[i]) == counter_of(point, site))
				first = &set->sites.items[i];
		if (!first) {
			set->sites.items[kept++] = *site;
		} else if (is_other_call(first, site)) {
			TRY(site_set_skip(set, site, "same-address",
					  site->shown.exit
						  ? "another copy ends at the same address"
						  : "another copy is entered at the same address"));
			TRY(site_add_note(
				set, first, "inexact-count",
				"several inlined calls %s here, and it fires once for them all",
				site->shown.exit ? "end" : "are entered"));
		}
	}
	set->sites.count = kept;
	return NULL;
}

/* A site in code with several symbols is checked for folding, which takes the units there. */
static struct dwfind_error *read_ahead(void *data, size_t step)
{
	const struct site_set *set = data;
	const struct symbols *symbols;
	TRY(image_symbols(set->image, &symbols));
	size_t end = MIN((step + 1) * SITES_PER_STEP, set->sites.count);
	for (size_t i = step * SITES_PER_STEP; i < end; i++) {
		const struct site *site = &set->sites.items[i];
		struct owners owners;
		if (site->die && site->symbol &&
		    symbols_starting_at(symbols, site->symbol->address).count > 1)
			TRY(owners_at(set->image, site->address, &owners));
	}
	return NULL;
}

/* All that follows from where a site is, whichever spelling of the point led to it. */
static struct dwfind_error *finish(struct site_set *set, const struct point *point,
				   const struct dwfind_site_options *options)
{
	VECTOR_SORT(&set->sites, site_order);
	VECTOR_FOREACH(site, &set->sites)
		TRY(site_describe(set, site));
	if (set->sites.count > SITES_PER_STEP)
		TRY(parallel_for(image_context(set->image)->jobs,
				 howmany(set->sites.count, SITES_PER_STEP), read_ahead, set));
	VECTOR_FOREACH(site, &set->sites)
		TRY(site_add_cautions(set, site));
	if (options->no_inlines)
		TRY(drop_inlined(set, point));
	if (!(options->flags & DWFIND_SITES_WITH_BRANCHES))
		TRY(drop_branches(set, point));
	return merge_by_address(set, point);
}

struct dwfind_error *sites_resolve(struct dwfind_target *target, const struct point *point,
				   const struct dwfind_site_options *options, struct site_set *set)
{
	*set = (struct site_set){.image = target_image(target, 0)};
	struct dwfind_site_options known;
	TRY(OPTIONS_READ(&known, options));
	struct site_limit limit = {point, &known};
	set->limit = &limit;
	struct dwfind_error *error = resolve_point(target, point, set);
	set->limit = NULL;
	if (error) {
		set->sites.count = 0;
		return error;
	}
	TRY(finish(set, point, &known));
	return site_limit_check(&limit, set->sites.count);
}

struct site_result {
	struct dwfind_sites shown;
	struct site_set set;
};

static struct dwfind_error *fill(struct site_result *result, struct dwfind_target *target,
				 const char *text, const struct dwfind_site_options *options)
{
	AUTO_ARENA struct arena arena = {0};
	struct point point;
	TRY(point_parse(target, text, &arena, &point));
	struct site_set *set = &result->set;
	TRY(sites_resolve(target, &point, options, set));
	const struct dwfind_site **items;
	TRY_ALLOC(items = ARENA_NEW(&set->arena, const struct dwfind_site *, set->sites.count));
	for (size_t i = 0; i < set->sites.count; i++)
		items[i] = &set->sites.items[i].shown;
	result->shown =
		(struct dwfind_sites){items, set->sites.count, set->caveats, site_set_skipped(set)};
	return NULL;
}

struct dwfind_error *dwfind_find_sites(struct dwfind_target *target, const char *point,
				       const struct dwfind_site_options *options,
				       struct dwfind_sites **sites)
{
	struct site_result *result;
	TRY_ALLOC(result = calloc(1, sizeof(*result)));
	struct dwfind_error *error = fill(result, target, point, options);
	if (error)
		dwfind_sites_free(&result->shown);
	else
		*sites = &result->shown;
	return error;
}

void dwfind_sites_free(struct dwfind_sites *sites)
{
	struct site_result *result = (struct site_result *)sites;
	if (!result)
		return;
	site_set_release(&result->set);
	free(result);
}
