/* The list of units in the cache: each `struct unit` with its pointers left out. */
#include "dwarf/state.h"

enum {
	MIN_KEPT_INFO_SIZE = 1 << 20, /* Less is read in full within a few milliseconds. */
};

struct cache_entry debuginfo_cache_entry(const struct debuginfo *info, const char *subject)
{
	if (info->sections[false].info.size < MIN_KEPT_INFO_SIZE)
		return NO_CACHE_ENTRY;
	return cache_entry_about(image_context(info->image), subject, info->file->stored,
				 info->file->alt_stored);
}

void debuginfo_keep_units(const struct debuginfo *info)
{
	AUTO_CACHE_ENTRY struct cache_entry entry = debuginfo_cache_entry(info, "units");
	if (!cache_entry_is_wanted(&entry) || info->damage)
		return;
	AUTO_FREE struct unit *copies = calloc(info->units.count + 1, sizeof(*copies));
	for (size_t i = 0; copies && i < info->units.count; i++) {
		/* Listing such a unit also hides it from libdw. */
		if (info->units.items[i].is_unreadable)
			return;
		copies[i] = info->units.items[i];
		copies[i].info = NULL;
		copies[i].bytes.data = NULL;
		copies[i].cache = NULL;
	}
	if (copies)
		cache_entry_store_bytes(&entry,
					(struct bytes){(const uint8_t *)copies,
						       info->units.count * sizeof(*copies)});
}

struct dwfind_error *debuginfo_restore_units(struct debuginfo *info)
{
	AUTO_CACHE_ENTRY struct cache_entry entry = debuginfo_cache_entry(info, "units");
	CLEANUP(cache_view_release) struct bytes view = cache_entry_view(&entry);
	struct unit_span kept = {(const void *)view.data, view.size / sizeof(*kept.items)};
	TRY(VECTOR_RESERVE(&info->units, kept.count));
	size_t main_count = 0;
	for (size_t i = 0; i < kept.count; i++) {
		struct unit *unit = &info->units.items[i];
		*unit = kept.items[i];
		unit->info = info;
		unit->bytes = bytes_part(info->sections[unit->in_alt].info, unit->offset,
					 unit->bytes.size);
		if (!unit->bytes.data)
			return NULL;
		main_count += !unit->in_alt;
	}
	info->units.count = kept.count;
	info->main_unit_count = main_count;
	info->has_restored_units = kept.count > 0;
	return NULL;
}
