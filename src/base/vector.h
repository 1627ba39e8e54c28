/* Growable arrays. A zeroed vector is empty. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include "base/arena.h"

#include <stdlib.h>

#define VECTOR(type)                                                                               \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count;                                                                      \
		size_t capacity;                                                                   \
	}

#define AUTO_VECTOR CLEANUP(vector_release)

/* Makes room for `extra` more items. Gives an error or NULL, as VECTOR_PUSH does. */
#define VECTOR_RESERVE(vector, extra)                                                              \
	((vector)->capacity - (vector)->count >= (extra)                                           \
		 ? NULL                                                                            \
		 : vector_grow((vector), sizeof(__typeof__(*(vector)->items)), (extra)))

#define VECTOR_PUSH(vector, ...)                                                                   \
	({                                                                                         \
		__typeof__(vector) pushed_to_ = (vector);                                          \
		struct dwfind_error *push_error_ = VECTOR_RESERVE(pushed_to_, 1);                  \
		if (!push_error_) {                                                                \
			pushed_to_->items[pushed_to_->count] = (__VA_ARGS__);                      \
			pushed_to_->count++;                                                       \
		}                                                                                  \
		push_error_;                                                                       \
	})

/* Declares `item`, a pointer to each element in turn. Any struct with items and count will do. */
#define VECTOR_FOREACH(item, vector)                                                               \
	for (__typeof__((vector)->items + 0) item = (vector)->items;                               \
	     item && item < (vector)->items + (vector)->count; item++)

#define VECTOR_SORT(vector, compare)                                                               \
	((vector)->count > 1 ? qsort((vector)->items, (vector)->count,                             \
				     sizeof(__typeof__(*(vector)->items)), (compare))              \
			     : (void)0)

/* Keeps the first of each run of items that compare equal. */
#define VECTOR_UNIQUE(vector, compare)                                                             \
	vector_unique((vector), sizeof(__typeof__(*(vector)->items)), (compare))

/* Gives back the unused room. The items may move. */
#define VECTOR_TRIM(vector) vector_trim((vector), sizeof(__typeof__(*(vector)->items)))

/* Moves the items into an arena, where the vector must not grow. Gives an error or NULL. */
#define VECTOR_SETTLE(vector, arena)                                                               \
	vector_settle((vector), sizeof(__typeof__(*(vector)->items)), (arena))

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

int compare_uint32(const void *left, const void *right);

/* The number of leading indices `i` below `count` for which `is_before` holds, by bisection. */
#define PARTITION_POINT(i, count, is_before)                                                       \
	({                                                                                         \
		size_t low_ = 0, high_ = (count);                                                  \
		while (low_ < high_) {                                                             \
			size_t i = low_ + (high_ - low_) / 2;                                      \
			if (is_before)                                                             \
				low_ = i + 1;                                                      \
			else                                                                       \
				high_ = i;                                                         \
		}                                                                                  \
		low_;                                                                              \
	})

MUST_USE struct dwfind_error *vector_grow(void *vector, size_t item_size, size_t extra);
void vector_trim(void *vector, size_t item_size);
MUST_USE struct dwfind_error *vector_settle(void *vector, size_t item_size, struct arena *arena);
void vector_unique(void *vector, size_t item_size, int (*compare)(const void *, const void *));
/* Frees the array, unless it is settled, and leaves the vector empty. */
void vector_release(void *vector);

#endif
