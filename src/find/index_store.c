#include "find/index_store.h"

#include "base/parallel.h"
#include "target/symbols.h"

enum index_part {
	PART_TABLE,
	PART_NAMES,
	INDEX_PARTS,
};

static const char *const subjects[] = {[PART_TABLE] = "index", [PART_NAMES] = "names"};

struct stored_part {
	struct bytes bytes;
	bool is_mapped;
	bool is_sought; /* In the cache. */
};

struct store {
	pthread_mutex_t lock;
	struct stored_part parts[INDEX_PARTS];
};

static struct dwfind_error *create_store(struct image *image, void **value)
{
	(void)image;
	struct store *store;
	TRY_ALLOC(*value = store = malloc(sizeof(*store)));
	*store = (struct store){.lock = PTHREAD_MUTEX_INITIALIZER};
	return NULL;
}

static void destroy_store(void *value)
{
	struct store *store = value;
	for (struct stored_part *part = store->parts; part < store->parts + INDEX_PARTS; part++) {
		if (part->is_mapped)
			cache_view_release(&part->bytes);
		else
			free((void *)part->bytes.data);
	}
	free(store);
}

static struct dwfind_error *store_of(const struct debuginfo *info, struct store **store)
{
	static const struct image_extra kind = {create_store, destroy_store};
	void *value;
	TRY(image_extra(debuginfo_image(info), &kind, &value));
	*store = value;
	return NULL;
}

static bool is_sound(enum index_part which, struct bytes bytes)
{
	return which == PART_TABLE ? index_table_is_sound(bytes)
				   : bytes.size > 0 && bytes.data[bytes.size - 1] == '\0';
}

static struct dwfind_error *part_of(struct debuginfo *info, enum index_part which,
				    struct bytes *bytes)
{
	struct store *store;
	TRY(store_of(info, &store));
	HOLD_LOCK(&store->lock);
	struct stored_part *part = &store->parts[which];
	if (!part->bytes.data && !part->is_sought) {
		AUTO_CACHE_ENTRY struct cache_entry entry =
			debuginfo_cache_entry(info, subjects[which]);
		struct bytes view = cache_entry_view(&entry);
		if (!is_sound(which, view))
			cache_view_release(&view);
		*part = (struct stored_part){view, view.data != NULL, true};
	}
	*bytes = part->bytes;
	return NULL;
}

struct dwfind_error *index_table_of(struct debuginfo *info, const struct index_table **table)
{
	struct bytes bytes;
	TRY(part_of(info, PART_TABLE, &bytes));
	*table = (const void *)bytes.data;
	return NULL;
}

struct dwfind_error *index_names_of(struct debuginfo *info, struct bytes *names)
{
	return part_of(info, PART_NAMES, names);
}

bool index_would_be_kept(const struct debuginfo *info)
{
	AUTO_CACHE_ENTRY struct cache_entry entry =
		debuginfo_cache_entry(info, subjects[PART_TABLE]);
	return cache_entry_is_wanted(&entry);
}

/* With the units and the symbols listed too, a later lookup touches little else of the file. */
static void keep(struct debuginfo *info, const struct bytes *blocks)
{
	for (size_t which = 0; which < INDEX_PARTS; which++) {
		AUTO_CACHE_ENTRY struct cache_entry entry =
			debuginfo_cache_entry(info, subjects[which]);
		cache_entry_store_bytes(&entry, blocks[which]);
	}
	debuginfo_keep_units(info);
	image_keep_symbols(debuginfo_image(info));
}

struct dwfind_error *index_install(struct debuginfo *info, struct bytes table, struct bytes names)
{
	struct bytes blocks[] = {[PART_TABLE] = table, [PART_NAMES] = names};
	if (((const struct index_table *)(const void *)table.data)->chooses_units)
		keep(info, blocks);
	struct store *store = NULL;
	struct dwfind_error *error = store_of(info, &store);
	for (size_t which = 0; which < INDEX_PARTS; which++) {
		if (store) {
			HOLD_LOCK(&store->lock);
			if (!store->parts[which].bytes.data)
				store->parts[which].bytes = (struct bytes){TAKE(blocks[which].data),
									   blocks[which].size};
		}
		free((void *)blocks[which].data);
	}
	return error;
}
