/* Ranges of addresses. */
#ifndef BASE_RANGE_H
#define BASE_RANGE_H

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

/* From `low` up to, but not including, `high`. GCC's ranges may be empty. */
struct range {
	uint64_t low;
	uint64_t high;
};

struct range_span {
	const struct range *items;
	size_t count;
};

typedef VECTOR(struct range) range_list;

static inline bool range_holds(struct range range, uint64_t address)
{
	return range.low <= address && address < range.high;
}

static inline bool ranges_hold(struct range_span ranges, uint64_t address)
{
	VECTOR_FOREACH(range, &ranges)
		if (range_holds(*range, address))
			return true;
	return false;
}

/* For VECTOR_SORT. */
static inline int ranges_by_start(const void *left, const void *right)
{
	return ORDER(((const struct range *)left)->low, ((const struct range *)right)->low);
}

#endif
