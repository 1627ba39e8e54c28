#include "base/vector.h"

#include <stdint.h>
#include <string.h>

/* Vectors of all types have this layout. It is copied in and out, so as not to alias them. */
typedef VECTOR(char) any_vector;

struct dwfind_error *vector_grow(void *vector, size_t item_size, size_t extra)
{
	any_vector grown;
	memcpy(&grown, vector, sizeof(grown));
	if (extra > SIZE_MAX / 2 - grown.count)
		return error_no_memory();
	grown.capacity *= 2;
	if (grown.capacity < grown.count + extra)
		grown.capacity = grown.count + extra;
	TRY_ALLOC(grown.items = reallocarray(grown.items, grown.capacity, item_size));
	memcpy(vector, &grown, sizeof(grown));
	return NULL;
}

void vector_trim(void *vector, size_t item_size)
{
	any_vector trimmed;
	memcpy(&trimmed, vector, sizeof(trimmed));
	trimmed.capacity = trimmed.count;
	if (trimmed.count > 0 &&
	    (trimmed.items = realloc(trimmed.items, trimmed.count * item_size)))
		memcpy(vector, &trimmed, sizeof(trimmed));
}

struct dwfind_error *vector_settle(void *vector, size_t item_size, struct arena *arena)
{
	any_vector settled;
	memcpy(&settled, vector, sizeof(settled));
	settled.capacity = 0;
	TRY_ALLOC(settled.items = arena_copy(arena, settled.items, settled.count, item_size));
	vector_release(vector);
	memcpy(vector, &settled, sizeof(settled));
	return NULL;
}

void vector_unique(void *vector, size_t item_size, int (*compare)(const void *, const void *))
{
	any_vector all;
	memcpy(&all, vector, sizeof(all));
	size_t kept = all.count ? 1 : 0;
	for (size_t i = 1; i < all.count; i++) {
		const char *item = all.items + i * item_size;
		if (compare(all.items + (kept - 1) * item_size, item) != 0)
			memmove(all.items + kept++ * item_size, item, item_size);
	}
	all.count = kept;
	memcpy(vector, &all, sizeof(all));
}

void vector_release(void *vector)
{
	any_vector all;
	memcpy(&all, vector, sizeof(all));
	if (all.capacity > 0)
		free(all.items);
	memset(vector, 0, sizeof(any_vector));
}

int compare_uint32(const void *left, const void *right)
{
	return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}
