/* Searching a section for many short byte strings at once, at the speed of memory. */
#ifndef FIND_SIEVE_H
#define FIND_SIEVE_H

#include "base/cursor.h"
#include "base/error.h"

enum {
	NEEDLE_SIZE = 4,
	NIBBLE_VALUES = 16,
};

/*
 * A sieve that lets every needle through, and little else. Each needle belongs to one of eight
 * groups. A table holds, for each value of a nibble, a bit for each group that has it there.
 * A zeroed sieve is empty.
 */
struct sieve {
	uint8_t low[NEEDLE_SIZE][NIBBLE_VALUES];
	uint8_t high[NEEDLE_SIZE][NIBBLE_VALUES];
};

enum {
	SIEVE_GROUPS = 8,
};

/* Only the first NEEDLE_SIZE bytes count. Needles of one group should be alike. */
void sieve_add(struct sieve *sieve, unsigned group, const void *needle, size_t size);

/*
 * The first place from `at` up to `stop` that passes, else `stop`. Bytes are read up to `end`,
 * and those beyond it match anything. The caller checks each place.
 */
const uint8_t *sieve_next(const struct sieve *sieve, const uint8_t *at, const uint8_t *stop,
			  const uint8_t *end);
/* The same without vector instructions, as used where the processor lacks them. */
const uint8_t *sieve_next_portable(const struct sieve *sieve, const uint8_t *at,
				   const uint8_t *stop, const uint8_t *end);

#endif
