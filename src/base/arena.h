/* Memory that is freed all at once. A zeroed arena is empty. Calls give NULL without memory. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/error.h"

struct arena {
	struct arena_block *newest;
	size_t used;
};

#define AUTO_ARENA CLEANUP(arena_release)
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
/* Like arena_alloc(), but not zeroed. */
void *arena_take(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
PRINTF_LIKE(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);
/* Frees `text`, and gives a copy in the arena. NULL passes through. */
char *arena_adopt(struct arena *arena, char *text);
/* Takes over all that `other` holds, and leaves it empty. */
void arena_absorb(struct arena *arena, struct arena *other);
void arena_release(struct arena *arena);

/* For big memory that will all be used: faults on small pages cost more than filling them. */
void ask_for_huge_pages(void *memory, size_t size);

#endif
