#include "find/sieve.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

void sieve_add(struct sieve *sieve, unsigned group, const void *needle, size_t size)
{
	const uint8_t *bytes = needle;
	uint8_t bit = (uint8_t)(1U << group);
	for (size_t i = 0; i < NEEDLE_SIZE; i++) {
		for (unsigned nibble = 0; nibble < NIBBLE_VALUES; nibble++) {
			if (i >= size || nibble == bytes[i] % NIBBLE_VALUES)
				sieve->low[i][nibble] |= bit;
			if (i >= size || nibble == bytes[i] / NIBBLE_VALUES)
				sieve->high[i][nibble] |= bit;
		}
	}
}

static uint8_t groups_with(const struct sieve *sieve, size_t i, uint8_t byte)
{
	return sieve->low[i][byte % NIBBLE_VALUES] & sieve->high[i][byte / NIBBLE_VALUES];
}

const uint8_t *sieve_next_portable(const struct sieve *sieve, const uint8_t *at,
				   const uint8_t *stop, const uint8_t *end)
{
	for (; at < stop; at++) {
		uint8_t groups = groups_with(sieve, 0, at[0]);
		for (size_t i = 1; groups && i < NEEDLE_SIZE && i < (size_t)(end - at); i++)
			groups &= groups_with(sieve, i, at[i]);
		if (groups)
			break;
	}
	return at;
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2")))

WITH_AVX2 static inline __m256i table_in_both_lanes(const uint8_t *table)
{
	return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
}

WITH_AVX2 static inline __m256i groups_with_avx2(const struct sieve *sieve, size_t i,
						 const uint8_t *at)
{
	const __m256i nibble = _mm256_set1_epi8(NIBBLE_VALUES - 1);
	__m256i bytes = _mm256_loadu_si256((const __m256i *)(at + i));
	__m256i low = _mm256_shuffle_epi8(table_in_both_lanes(sieve->low[i]), bytes & nibble);
	__m256i high = _mm256_shuffle_epi8(table_in_both_lanes(sieve->high[i]),
					   _mm256_srli_epi16(bytes, 4) & nibble);
	return low & high;
}

WITH_AVX2 static const uint8_t *sieve_next_avx2(const struct sieve *sieve, const uint8_t *at,
						const uint8_t *stop, const uint8_t *end)
{
	const ptrdiff_t width = sizeof(__m256i);
	/* The processor's own prefetcher stops at each page's end. */
	const ptrdiff_t prefetch_distance = 2048;
	for (; stop - at >= width && end - at >= width + NEEDLE_SIZE; at += width) {
		if (end - at > prefetch_distance)
			__builtin_prefetch(at + prefetch_distance);
		__m256i groups = groups_with_avx2(sieve, 0, at) & groups_with_avx2(sieve, 1, at) &
				 groups_with_avx2(sieve, 2, at) & groups_with_avx2(sieve, 3, at);
		uint32_t passed = ~(uint32_t)_mm256_movemask_epi8(
			_mm256_cmpeq_epi8(groups, _mm256_setzero_si256()));
		if (passed)
			return at + __builtin_ctz(passed);
	}
	return sieve_next_portable(sieve, at, stop, end);
}
#endif

const uint8_t *sieve_next(const struct sieve *sieve, const uint8_t *at, const uint8_t *stop,
			  const uint8_t *end)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return sieve_next_avx2(sieve, at, stop, end);
#endif
	return sieve_next_portable(sieve, at, stop, end);
}
