/* Both sieves must pass the same places, and every place that holds a needle. */
#include "find/sieve.h"

#include <stdio.h>
#include <stdlib.h>

enum {
	ROUNDS = 2000,
	MOST_BYTES = 300,
	MOST_NEEDLES = 20,
	ALPHABET = 5, /* So few values that needles often occur. */
};

struct needle {
	uint8_t bytes[NEEDLE_SIZE];
	size_t size;
};

static size_t below(unsigned *seed, size_t limit)
{
	return (size_t)rand_r(seed) % limit;
}

static void fill(unsigned *seed, uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)(below(seed, ALPHABET) * (UINT8_MAX / (ALPHABET - 1)));
}

static bool check_round(unsigned seed, size_t *occurrences)
{
	struct sieve sieve = {0};
	struct needle needles[MOST_NEEDLES];
	size_t count = 1 + below(&seed, MOST_NEEDLES);
	for (size_t i = 0; i < count; i++) {
		needles[i].size = 2 + below(&seed, NEEDLE_SIZE - 1);
		fill(&seed, needles[i].bytes, NEEDLE_SIZE);
		sieve_add(&sieve, i % SIEVE_GROUPS, needles[i].bytes, needles[i].size);
	}
	size_t size = 1 + below(&seed, MOST_BYTES);
	AUTO_FREE uint8_t *bytes = malloc(size);
	if (!bytes)
		return false;
	fill(&seed, bytes, size);
	const uint8_t *end = bytes + size;
	for (const uint8_t *at = bytes; at < end; at++) {
		const uint8_t *next = sieve_next(&sieve, at, end, end);
		if (next != sieve_next_portable(&sieve, at, end, end))
			return false;
		for (const struct needle *needle = needles; needle < needles + count; needle++) {
			bool occurs = needle->size <= (size_t)(end - at) &&
				      memcmp(at, needle->bytes, needle->size) == 0;
			*occurrences += occurs;
			if (occurs && next != at)
				return false;
		}
	}
	return true;
}

int main(void)
{
	size_t occurrences = 0;
	for (unsigned seed = 0; seed < ROUNDS; seed++) {
		if (!check_round(seed, &occurrences)) {
			printf("seed %u fails\n", seed);
			return 1;
		}
	}
	printf("%zu\n", occurrences);
	return 0;
}
