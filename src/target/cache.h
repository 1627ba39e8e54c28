/*
 * Big inflated sections, and tables worked out from big files, kept under XDG_CACHE_HOME to be
 * mapped next time. The cache is only ever a short cut: nothing here fails, and an entry is checked
 * in full before it is believed.
 */
#ifndef TARGET_CACHE_H
#define TARGET_CACHE_H

#include "base/context.h"
#include "target/elf_file.h"

enum {
	CACHE_NAME_LENGTH = 32,
};

struct cache_entry {
	int folder; /* -1 where the section is not to be cached. */
	char name[CACHE_NAME_LENGTH + 1];
	size_t size;
};

#define NO_CACHE_ENTRY ((struct cache_entry){.folder = -1})
#define AUTO_CACHE_ENTRY CLEANUP(cache_entry_release)

/* The place for the `size` bytes that `stream`, a part of `file`, inflates to. */
struct cache_entry cache_entry_for(const struct dwfind_context *context,
				   const struct elf_file *file, struct bytes stream, size_t size);
/* Replaces the mapping at `memory` with a private one of the entry. On failure it is undefined. */
bool cache_entry_map(const struct cache_entry *entry, void *memory);
void cache_entry_store(const struct cache_entry *entry, const void *memory);

/* The place for a table about `file`, and `other` unless that is NULL, as they are now. */
struct cache_entry cache_entry_about(const struct dwfind_context *context, const char *subject,
				     const struct elf_file *file, const struct elf_file *other);
static inline bool cache_entry_is_wanted(const struct cache_entry *entry)
{
	return entry->folder >= 0;
}
/* Maps the entry, whatever its size, for reading. Gives no data where it is not to be had. */
struct bytes cache_entry_view(const struct cache_entry *entry);
void cache_view_release(struct bytes *view);
void cache_entry_store_bytes(struct cache_entry *entry, struct bytes bytes);

void cache_entry_release(struct cache_entry *entry);

#endif
