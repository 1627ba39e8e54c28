/* FUNC and FUNC%return. */
#include "base/text.h"
#include "points/entry/entries.h"
#include "points/resolvers.h"

static enum dwfind_site_kind kind_of(const struct point *point, const struct instance *instance)
{
	if (point->kind == POINT_RETURN)
		return DWFIND_SITE_RETURN;
	return instance->die && instance->die->is_inlined ? DWFIND_SITE_INLINE : DWFIND_SITE_ENTRY;
}

static struct dwfind_error *add_entry(struct site_set *set, const struct point *point,
				      struct site *site)
{
	const struct symbol *symbol = site->instance->symbol;
	site->shown.kind = kind_of(point, site->instance);
	/* The kernel takes a return probe only at the very start. */
	if (point->kind == POINT_RETURN && symbol)
		site->address = symbol->address + symbol->local_entry;
	if (point->kind == POINT_OFFSET && site->instance->kind == INSTANCE_COPY &&
	    site->address != recorded_entry(site->instance).address) {
		site->address = recorded_entry(site->instance).address;
		site->chosen_by = "the offset that was asked for";
		site->doubt = "the function starts again here when its stack has grown";
	}
	return site_set_add(set, site);
}

static struct dwfind_error *add_definition(struct site_set *set, const struct point *point,
					   const struct definition *definition, size_t *missed)
{
	AUTO_ENTRIES struct entries entries = {0};
	TRY(definition_entries(set, definition, &entries));
	VECTOR_FOREACH(omission, &entries.omitted)
		TRY(site_set_omit(set, *omission));
	const struct instance *last_missed = NULL;
	VECTOR_FOREACH(entry, &entries.taken) {
		const struct function_die *die = entry->instance->die;
		if (point->kind != POINT_RETURN || !die || !die->is_inlined) {
			TRY(add_entry(set, point, entry));
		} else if (entry->instance != last_missed) {
			last_missed = entry->instance;
			++*missed;
			TRY(site_set_omit(
				set, (struct omission){entry->instance, "no-return",
						       "an inlined copy has no return to probe"}));
		}
	}
	return NULL;
}

struct dwfind_error *resolve_entries(struct site_set *set, const struct point *point)
{
	size_t missed = 0;
	VECTOR_FOREACH(definition, &set->lookup.definitions)
		TRY(add_definition(set, point, definition, &missed));
	if (set->sites.count == 0 && missed > 0)
		return error_new(DWFIND_ERROR_REFUSED,
				 "'%s' exists only inlined, in %zu place%s, so it has no return to "
				 "probe\nProbe %s%%exit instead.",
				 point->function, missed, plural(missed), point->function);
	if (set->sites.count == 0)
		return error_suggest(
			error_new(
				DWFIND_ERROR_REFUSED,
				"'%s' has code, but no entry is recorded for it\nProbe one of its "
				"lines instead.",
				point->function),
			REMEDY(EXPLAIN, point->function));
	if (missed > 0)
		TRY(caveat_warn(site_caveats(set, NULL), "missed-inlined",
				"%s%%return misses %zu inlined call%s, which %s no return to "
				"probe\n%s%%exit sees those too.",
				point->function, missed, plural(missed),
				missed == 1 ? "has" : "have", point->function));
	return NULL;
}
