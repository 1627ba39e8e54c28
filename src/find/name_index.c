#include "find/name_index.h"

#include "base/symbol_spelling.h"
#include "find/index_builder.h"
#include "find/index_store.h"
#include "find/use_count.h"

#include <fnmatch.h>

enum {
	SCANS_BEFORE_INDEX = 16, /* The index costs about as much as this many. */
};

/* Gives NULL where there is none that chooses units. */
static struct dwfind_error *chooser_of(struct debuginfo *info, const struct index_table **table)
{
	TRY(index_table_of(info, table));
	if (*table && !(*table)->chooses_units)
		*table = NULL;
	return NULL;
}

/* The same for a caller that will scan otherwise. */
static struct dwfind_error *chooser_instead_of_scan(struct debuginfo *info,
						    const struct index_table **table)
{
	static const struct image_extra scans = {create_use_count, free};
	void *count;
	TRY(image_extra(debuginfo_image(info), &scans, &count));
	if (atomic_fetch_add((atomic_size_t *)count, 1) == SCANS_BEFORE_INDEX)
		TRY(index_build(info));
	return chooser_of(info, table);
}

typedef VECTOR(uint64_t) key_list;

static struct dwfind_error *list_units(struct debuginfo *info, const struct index_table *table,
				       const uint64_t *keys, size_t key_count, unit_list *units)
{
	struct unit_span all = debuginfo_units(info);
	AUTO_FREE bool *chosen = calloc(all.count + 1, sizeof(*chosen));
	TRY_ALLOC(chosen);
	for (size_t i = 0; i < key_count; i++)
		index_table_choose(table, keys[i], all.count, chosen);
	for (size_t i = 0; i < all.count; i++)
		if (!table || chosen[i])
			TRY(VECTOR_PUSH(units, &all.items[i]));
	return NULL;
}

struct dwfind_error *units_naming(struct debuginfo *info, const char *stem, unit_list *units)
{
	const struct index_table *table = NULL;
	if (!is_mangled(stem))
		TRY(chooser_instead_of_scan(info, &table));
	return table ? list_units(info, table, &(uint64_t){key_of_name(stem, false)}, 1, units)
		     : units_mentioning(info, stem, units);
}

struct dwfind_error *units_linking_to(struct debuginfo *info, const die_id_list *dies,
				      unit_list *units)
{
	const struct index_table *table;
	TRY(chooser_instead_of_scan(info, &table));
	if (!table)
		return units_referring_to(info, dies, units);
	AUTO_VECTOR key_list keys = {0};
	VECTOR_FOREACH(die, dies)
		TRY(VECTOR_PUSH(&keys, key_of_die(*die)));
	return list_units(info, table, keys.items, keys.count, units);
}

/* Steps to the next name that has `flag`, from NULL to the first. Gives NULL after the last. */
static const char *next_name(struct bytes names, enum name_flags flag, const char *name)
{
	const char *end = (const char *)names.data + names.size;
	const char *at = name ? name + strlen(name) + 1 : (const char *)names.data;
	while (end - at > 1 && !(*at & flag))
		at += 1 + strlen(at + 1) + 1;
	return end - at > 1 ? at + 1 : NULL;
}

struct dwfind_error *units_matching(struct debuginfo *info, const char *glob, unit_list *units)
{
	const struct index_table *table;
	struct bytes names = {0};
	TRY(chooser_of(info, &table));
	if (table)
		TRY(index_names_of(info, &names));
	if (!names.data)
		return list_units(info, NULL, NULL, 0, units);
	AUTO_VECTOR key_list keys = {0};
	TRY(VECTOR_PUSH(&keys, KEY_OF_OTHER_UNITS));
	size_t literal = strcspn(glob, "*?[\\");
	for (const char *name = NULL; (name = next_name(names, NAME_IS_PLAIN, name));)
		if (strncmp(glob, name, literal) == 0 &&
		    (fnmatch(glob, name, 0) == 0 || strcmp(glob, name) == 0))
			TRY(VECTOR_PUSH(&keys, key_of_name(name, false)));
	return list_units(info, table, keys.items, keys.count, units);
}

static struct dwfind_error *scan_for_links(struct image *image, void **value)
{
	struct debuginfo *info;
	TRY(image_debuginfo(image, &info));
	*value = links_cross_units(info) ? info : NULL;
	return NULL;
}

struct dwfind_error *functions_link_across(struct debuginfo *info, bool *result)
{
	static const struct image_extra scanned = {.create = scan_for_links};
	const struct index_table *table;
	void *found = NULL;
	TRY(chooser_of(info, &table));
	if (!table)
		TRY(image_extra(debuginfo_image(info), &scanned, &found));
	*result = table ? table->links_cross_units : found != NULL;
	return NULL;
}

struct dwfind_error *function_names_near(struct debuginfo *info, const struct name_pattern *typed,
					 near_name_list *near, bool *has_clang_unit)
{
	const struct index_table *table;
	struct bytes names;
	TRY(index_build(info));
	TRY(index_table_of(info, &table));
	TRY(index_names_of(info, &names));
	*has_clang_unit = table->has_clang_unit;
	for (const char *name = NULL; (name = next_name(names, NAME_IS_OFFERED, name));)
		TRY(name_offer(near, typed, name));
	return NULL;
}
