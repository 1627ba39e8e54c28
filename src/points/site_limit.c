#include "points/site_limit.h"

#include "base/limits.h"

enum {
	/* Fewer sites are found in a moment, and the refusal can then give their number. */
	MANY_SITES = 4096,
};

static struct dwfind_error *refuse(const struct site_limit *limit, const char *bound, size_t count)
{
	return error_suggest(
		error_new(DWFIND_ERROR_REFUSED,
			  "'%s' has %s%zu sites, and the limit is %zu\n@FILE narrows a point.",
			  limit->point->text, bound, count, limit->options->max_sites),
		REMEDY(ALLOW_MORE_SITES, NULL));
}

struct dwfind_error *site_limit_check(const struct site_limit *limit, size_t count)
{
	size_t most = limit->options->max_sites;
	return most > 0 && count > most ? refuse(limit, "", count) : NULL;
}

/* Takes an address that is sure to keep a site. Sites at one address may yet become one. */
static struct dwfind_error *count_address(const struct site_limit *limit, struct map *addresses,
					  uint64_t address)
{
	TRY(map_put(addresses, address, addresses));
	size_t most = limit->options->max_sites;
	return addresses->count > most ? refuse(limit, "more than ", most) : NULL;
}

struct dwfind_error *site_set_check_lookup(const struct site_set *set)
{
	size_t copies = 0;
	VECTOR_FOREACH(definition, &set->lookup.definitions)
		copies += definition->instances.count;
	const struct site_limit *limit = set->limit;
	enum point_kind kind = limit->point->kind;
	AUTO_MAP struct map addresses = {0};
	/* Each out-of-line copy has an entry of its own. */
	if (limit->options->max_sites > 0 && copies >= MANY_SITES &&
	    (kind == POINT_ENTRY || kind == POINT_RETURN))
		VECTOR_FOREACH(definition, &set->lookup.definitions)
			VECTOR_FOREACH(instance, &definition->instances)
				if (instance->kind == INSTANCE_COPY)
					TRY(count_address(limit, &addresses, instance->entry));
	if (copies <= MAX_SITES)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED,
			 "'%s' takes in %zu copies of functions, and the limit is %d\n@FILE "
			 "narrows a point.",
			 limit->point->text, copies, MAX_SITES);
}

struct dwfind_error *site_set_check_limit(const struct site_set *set)
{
	size_t count = set->sites.count;
	const struct site_limit *limit = set->limit;
	if (!limit || limit->options->max_sites == 0 || count < MANY_SITES || (count & (count - 1)))
		return NULL;
	AUTO_MAP struct map addresses = {0};
	VECTOR_FOREACH(site, &set->sites) {
		bool is_inlined = site->die && site->die->is_inlined;
		if (!site->shown.branch && !(is_inlined && limit->options->no_inlines))
			TRY(count_address(limit, &addresses, site->address));
	}
	return NULL;
}
