/* A hash table of pointers, by number or by string. A zeroed map is empty. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/error.h"

#include <stdint.h>

/* One map takes one kind of key. It owns neither strings nor values, and no value is NULL. */
struct map {
	struct map_slot {
		uint64_t number; /* The key, or the hash of `string`. */
		const char *string;
		void *value; /* NULL in a free slot. */
	} * slots;
	size_t capacity;
	size_t count;
};

#define AUTO_MAP CLEANUP(map_release)

uint64_t hash_string(const char *string);

/* NULL for a key that is absent. */
void *map_get(const struct map *map, uint64_t key);
void *map_get_string(const struct map *map, const char *key);
MUST_USE struct dwfind_error *map_put(struct map *map, uint64_t key, void *value);
MUST_USE struct dwfind_error *map_put_string(struct map *map, const char *key, void *value);
void map_release(struct map *map);

#endif
