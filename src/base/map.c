#include "base/map.h"

#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_string(const char *string)
{
	return XXH3_64bits(string, strlen(string));
}

static struct map_slot *find_slot(const struct map *map, uint64_t number, const char *string)
{
	for (size_t i = XXH3_64bits(&number, sizeof(number));; i++) {
		struct map_slot *slot = &map->slots[i & (map->capacity - 1)];
		if (!slot->value ||
		    (slot->number == number && (!string || strcmp(slot->string, string) == 0)))
			return slot;
	}
}

static struct dwfind_error *grow(struct map *map)
{
	struct map grown = {.capacity = map->capacity ? map->capacity * 2 : 16,
			    .count = map->count};
	TRY_ALLOC(grown.slots = calloc(grown.capacity, sizeof(*grown.slots)));
	for (size_t i = 0; i < map->capacity; i++) {
		const struct map_slot *old = &map->slots[i];
		if (old->value)
			*find_slot(&grown, old->number, old->string) = *old;
	}
	free(map->slots);
	*map = grown;
	return NULL;
}

static struct dwfind_error *put(struct map *map, struct map_slot entry)
{
	if (map->count * 2 >= map->capacity)
		TRY(grow(map));
	struct map_slot *slot = find_slot(map, entry.number, entry.string);
	map->count += !slot->value;
	*slot = entry;
	return NULL;
}

void *map_get(const struct map *map, uint64_t key)
{
	return map->count ? find_slot(map, key, NULL)->value : NULL;
}

void *map_get_string(const struct map *map, const char *key)
{
	return map->count ? find_slot(map, hash_string(key), key)->value : NULL;
}

struct dwfind_error *map_put(struct map *map, uint64_t key, void *value)
{
	return put(map, (struct map_slot){key, NULL, value});
}

struct dwfind_error *map_put_string(struct map *map, const char *key, void *value)
{
	return put(map, (struct map_slot){hash_string(key), key, value});
}

void map_release(struct map *map)
{
	free(map->slots);
	*map = (struct map){0};
}
