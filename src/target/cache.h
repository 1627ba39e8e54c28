/*
 * Big inflated sections, kept under XDG_CACHE_HOME to be mapped next time. The cache is only ever
 * a short cut: nothing here fails, and an entry is checked in full before it is believed.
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

#define AUTO_CACHE_ENTRY CLEANUP(cache_entry_release)

/* The place for the `size` bytes that `stream`, a part of `file`, inflates to. */
struct cache_entry cache_entry_for(const struct dwfind_context *context,
				   const struct elf_file *file, struct bytes stream, size_t size);
/* Replaces the mapping at `memory` with a private one of the entry. On failure it is undefined. */
bool cache_entry_map(const struct cache_entry *entry, void *memory);
void cache_entry_store(const struct cache_entry *entry, const void *memory);
void cache_entry_release(struct cache_entry *entry);

#endif
