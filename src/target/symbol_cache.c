/* The sorted symbols of a big file, kept in the cache with their strings as places in the files. */
#include "target/cache.h"
#include "target/image_private.h"
#include "target/symbols_private.h"

enum {
	MIN_KEPT_SYMBOLS = 10000, /* Fewer are sorted within a millisecond. */
};

/* An Arm file also has marks, and a module's addresses are not the file's. */
static struct cache_entry entry_of(const struct symbols *symbols)
{
	const struct image *image = symbols->image;
	if (symbols_entry_count(symbols) < MIN_KEPT_SYMBOLS || image->kind == IMAGE_MODULE ||
	    image->file->header.e_machine == EM_ARM)
		return NO_CACHE_ENTRY;
	return cache_entry_about(image->context, "symbols", symbols->tables[DYNAMIC_TABLE].file,
				 symbols->tables[FULL_TABLE].file);
}

/* Both tables' strings are counted in a row, from 1. False for a string that is in neither. */
static bool string_to_place(const struct symbols *symbols, const char **string)
{
	uintptr_t place = 1;
	for (size_t i = 0; *string && i < TABLE_COUNT; i++) {
		struct bytes strings = symbols->tables[i].strings;
		uintptr_t offset = (uintptr_t)*string - (uintptr_t)strings.data;
		if (offset < strings.size) {
			/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
			*string = (const char *)(place + offset);
			return true;
		}
		place += strings.size;
	}
	return !*string;
}

static const char *string_of_place(struct bytes dynamic, struct bytes full, const char *place)
{
	uintptr_t offset = (uintptr_t)place - 1;
	if (offset < dynamic.size)
		return (const char *)dynamic.data + offset;
	offset -= dynamic.size;
	return place && offset < full.size ? (const char *)full.data + offset : NULL;
}

void image_keep_symbols(struct image *image)
{
	const struct symbols *symbols;
	AUTO_ERROR struct dwfind_error *error = image_symbols(image, &symbols);
	if (error)
		return;
	AUTO_CACHE_ENTRY struct cache_entry entry = entry_of(symbols);
	size_t count = symbols->code.count;
	AUTO_FREE struct symbol *copies =
		cache_entry_is_wanted(&entry) ? calloc(count + 1, sizeof(*copies)) : NULL;
	for (size_t i = 0; copies && i < count; i++) {
		copies[i] = symbols->code.items[i];
		if (!string_to_place(symbols, &copies[i].name) ||
		    !string_to_place(symbols, &copies[i].version))
			return;
	}
	if (copies)
		cache_entry_store_bytes(
			&entry, (struct bytes){(const uint8_t *)copies, count * sizeof(*copies)});
}

bool symbols_restore(struct symbols *symbols)
{
	AUTO_CACHE_ENTRY struct cache_entry entry = entry_of(symbols);
	CLEANUP(cache_view_release) struct bytes view = cache_entry_view(&entry);
	const struct symbol *kept = (const void *)view.data;
	size_t count = view.size / sizeof(*kept);
	struct symbol *code = count ? arena_take(&symbols->arena, count, sizeof(*code)) : NULL;
	struct bytes dynamic = symbols->tables[DYNAMIC_TABLE].strings;
	struct bytes full = symbols->tables[FULL_TABLE].strings;
	for (size_t i = 0; code && i < count; i++) {
		code[i] = kept[i];
		code[i].name = string_of_place(dynamic, full, kept[i].name) ?: "";
		code[i].version = string_of_place(dynamic, full, kept[i].version);
	}
	symbols->code.items = code;
	symbols->code.count = code ? count : 0;
	return code != NULL;
}
