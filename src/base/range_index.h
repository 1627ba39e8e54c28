/* Which of many ranges hold an address, where ranges may nest and overlap. */
#ifndef BASE_RANGE_INDEX_H
#define BASE_RANGE_INDEX_H

#include "base/key_sort.h"
#include "base/range.h"

#define NO_INDEX UINT32_MAX

struct indexed_range {
	uint64_t low;
	uint64_t high;
	uint32_t item;	/* The caller's number for what has this range. */
	uint32_t below; /* The nearest earlier range that reaches past `low`, or NO_INDEX. */
};

typedef VECTOR(struct indexed_range) range_index;

MUST_USE static inline struct dwfind_error *range_index_add(range_index *index, struct range range,
							    size_t item)
{
	struct indexed_range added = {range.low, range.high, (uint32_t)item, NO_INDEX};
	return range.low < range.high ? VECTOR_PUSH(index, added) : NULL;
}

/* Steps from a range to the nearest one, itself or earlier, that reaches past `address`. */
static inline uint32_t range_index_reaching(const range_index *index, uint32_t at, uint64_t address)
{
	while (at != NO_INDEX && index->items[at].high <= address)
		at = index->items[at].below;
	return at;
}

/* Call it after the last range is added. */
MUST_USE static inline struct dwfind_error *range_index_finish(range_index *index)
{
	TRY(VECTOR_SORT_BY_KEY(index, low));
	for (uint32_t i = 1; i < index->count; i++)
		index->items[i].below = range_index_reaching(index, i - 1, index->items[i].low);
	return NULL;
}

/*
 * The next range that holds `address`, or with `after` NULL the first; NULL at the end. Those that
 * start later come first, and of those that start together, the ones added later.
 */
static inline const struct indexed_range *
range_index_next(const range_index *index, uint64_t address, const struct indexed_range *after)
{
	uint32_t from =
		after ? after->below
		      : (uint32_t)PARTITION_POINT(i, index->count, index->items[i].low <= address) -
				1;
	uint32_t at = range_index_reaching(index, from, address);
	return at == NO_INDEX ? NULL : &index->items[at];
}

#define FOREACH_RANGE_HOLDING(range, index, address)                                               \
	for (const struct indexed_range *range = NULL;                                             \
	     ((range) = range_index_next((index), (address), (range)));)

#endif
