/* A stable radix sort, for big arrays of addresses, where qsort() would take most of the time. */
#ifndef BASE_KEY_SORT_H
#define BASE_KEY_SORT_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Sorts a vector by `field`, a uint64_t. Gives an error or NULL. */
#define VECTOR_SORT_BY_KEY(vector, field)                                                          \
	key_sort((vector)->items, (vector)->count, sizeof(*(vector)->items),                       \
		 offsetof(__typeof__(*(vector)->items), field))

enum {
	FEW_KEY_DIGITS = 1 << 8,
	MANY_KEY_DIGITS = 1 << 11, /* Fewer passes, for an array that is always big. */
};

static inline uint64_t key_at(const char *bytes)
{
	uint64_t key;
	memcpy(&key, bytes, sizeof(key));
	return key;
}

/*
 * Skips the digits that all keys share, and gives whichever of the two arrays ends up sorted. It is
 * inline so that `size` and `radix` are constants.
 */
__attribute__((always_inline)) static inline void *
key_sort_with(void *items, void *spare, size_t count, size_t size, size_t key_offset, size_t radix)
{
	char *from = items, *to = spare;
	uint64_t differing = 0;
	for (size_t i = 1; i < count; i++)
		differing |= key_at(from + key_offset) ^ key_at(from + i * size + key_offset);
	while (differing) {
		int shift = __builtin_ctzll(differing);
		differing &= ~((uint64_t)(radix - 1) << shift);
		size_t starts[MANY_KEY_DIGITS + 1];
		memset(starts, 0, (radix + 1) * sizeof(*starts));
		for (const char *item = from; item < from + count * size; item += size)
			starts[(key_at(item + key_offset) >> shift) % radix + 1]++;
		for (size_t digit = 1; digit < radix; digit++)
			starts[digit] += starts[digit - 1];
		for (const char *item = from; item < from + count * size; item += size) {
			size_t digit = (key_at(item + key_offset) >> shift) % radix;
			memcpy(to + starts[digit]++ * size, item, size);
		}
		char *sorted = to;
		to = from;
		from = sorted;
	}
	return from;
}

MUST_USE __attribute__((always_inline)) static inline struct dwfind_error *
key_sort(void *items, size_t count, size_t size, size_t key_offset)
{
	if (count < 2)
		return NULL;
	AUTO_FREE void *spare = NULL;
	TRY_ALLOC(spare = reallocarray(NULL, count, size));
	if (key_sort_with(items, spare, count, size, key_offset, FEW_KEY_DIGITS) == spare)
		memcpy(items, spare, count * size);
	return NULL;
}

#endif
