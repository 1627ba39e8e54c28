/* A stable radix sort, for the big arrays of addresses where qsort() would take most of the time.
 */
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
	KEY_DIGIT_BITS = 8,
	KEY_DIGITS = 1 << KEY_DIGIT_BITS,
};

static inline uint64_t key_at(const char *bytes)
{
	uint64_t key;
	memcpy(&key, bytes, sizeof(key));
	return key;
}

/* It is inline so that the size of an item is a constant. */
MUST_USE __attribute__((always_inline)) static inline struct dwfind_error *
key_sort(void *items, size_t count, size_t size, size_t key_offset)
{
	if (count < 2)
		return NULL;
	char *from = items;
	uint64_t varying_bits = 0;
	for (size_t i = 1; i < count; i++)
		varying_bits |= key_at(from + key_offset) ^ key_at(from + i * size + key_offset);

	AUTO_FREE char *spare = NULL;
	TRY_ALLOC(spare = reallocarray(NULL, count, size));
	char *to = spare;
	for (unsigned shift = 0; shift < 64; shift += KEY_DIGIT_BITS) {
		if ((varying_bits >> shift) % KEY_DIGITS == 0)
			continue;
		size_t starts[KEY_DIGITS + 1] = {0};
		for (const char *item = from; item < from + count * size; item += size)
			starts[(key_at(item + key_offset) >> shift) % KEY_DIGITS + 1]++;
		for (size_t digit = 1; digit < KEY_DIGITS; digit++)
			starts[digit] += starts[digit - 1];
		for (const char *item = from; item < from + count * size; item += size) {
			size_t digit = (key_at(item + key_offset) >> shift) % KEY_DIGITS;
			memcpy(to + starts[digit]++ * size, item, size);
		}
		char *sorted = to;
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * size);
	return NULL;
}

#endif
