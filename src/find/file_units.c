#include "find/file_units.h"

#include "base/nearest.h"
#include "base/parallel.h"
#include "base/path.h"
#include "dwarf/files.h"

struct choice {
	struct unit_span units;
	const char *base_name;
	bool *chosen;
};

static struct dwfind_error *choose(void *data, size_t index)
{
	struct choice *choice = data;
	AUTO_ERROR struct dwfind_error *error = unit_lists_file(
		&choice->units.items[index], choice->base_name, &choice->chosen[index]);
	choice->chosen[index] |= error != NULL;
	return NULL;
}

struct dwfind_error *units_listing_file(struct debuginfo *info, const char *pattern,
					unit_list *units)
{
	struct unit_span all = debuginfo_units(info);
	AUTO_FREE bool *chosen = calloc(all.count + 1, sizeof(*chosen));
	TRY_ALLOC(chosen);
	struct choice choice = {all, path_last_component(pattern), chosen};
	TRY(parallel_for(image_context(debuginfo_image(info))->jobs, all.count, choose, &choice));
	VECTOR_FOREACH(unit, &all)
		if (chosen[unit->index])
			TRY(VECTOR_PUSH(units, unit));
	return NULL;
}

/* A file of the very name in another folder is given by its path. */
static struct dwfind_error *offer_files(const struct unit *unit, const char *typed,
					struct map *seen, near_name_list *near)
{
	uint32_t limit = 0;
	dwfind_error_free(unit_file_limit(unit, &limit));
	for (uint32_t i = 0; i < limit; i++) {
		const struct source_file *file = unit_file(unit, i);
		if (!file || map_get(seen, (uintptr_t)file))
			continue;
		TRY(map_put(seen, (uintptr_t)file, seen));
		const char *name = path_last_component(file->path);
		if (strcmp(name, typed) == 0)
			TRY(VECTOR_PUSH(near, (struct near_name){file->path, 0}));
		else
			TRY(nearest_offer(near, typed, name));
	}
	return NULL;
}

struct dwfind_error *no_such_source_file(struct debuginfo *info, const char *pattern)
{
	AUTO_MAP struct map seen = {0};
	AUTO_VECTOR near_name_list near = {0};
	struct unit_span units = debuginfo_units(info);
	VECTOR_FOREACH(unit, &units)
		TRY(offer_files(unit, path_last_component(pattern), &seen, &near));
	return nearest_suggest(&near, error_new(DWFIND_ERROR_NOT_FOUND,
						"no source file of %s matches '%s'",
						image_path(debuginfo_image(info)), pattern));
}
