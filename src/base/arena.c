#include "base/arena.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
	FIRST_BLOCK_SIZE = 1024,
	HUGE_PAGE = 2 << 20,
	/* The end of each block wastes up to a huge page, so blocks hold many. */
	LAST_BLOCK_SIZE = 16 * HUGE_PAGE,
};

struct arena_block {
	struct arena_block *older;
	size_t size;
	alignas(max_align_t) char bytes[];
};

void ask_for_huge_pages(void *memory, size_t size)
{
	size_t unaligned = -(uintptr_t)memory % HUGE_PAGE;
	if (size >= unaligned + HUGE_PAGE)
		madvise((char *)memory + unaligned, (size - unaligned) / HUGE_PAGE * HUGE_PAGE,
			MADV_HUGEPAGE);
}

static struct arena_block *new_block(size_t wanted, size_t needed)
{
	size_t total = wanted < LAST_BLOCK_SIZE ? wanted : LAST_BLOCK_SIZE;
	if (total < sizeof(struct arena_block) + needed)
		total = sizeof(struct arena_block) + needed;
	bool is_huge = total >= HUGE_PAGE;
	if (is_huge)
		total += -total % HUGE_PAGE;
	struct arena_block *block = is_huge ? aligned_alloc(HUGE_PAGE, total) : malloc(total);
	if (!block) {
		count_memory_shortages(1);
		return NULL;
	}
	ask_for_huge_pages(block, total);
	block->size = total - sizeof(*block);
	return block;
}

static void *take_bytes(struct arena *arena, size_t size, size_t alignment)
{
	struct arena_block *block = arena->newest;
	size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
	if (!block || start > block->size || size > block->size - start) {
		block = new_block(block ? 2 * (sizeof(*block) + block->size) : FIRST_BLOCK_SIZE,
				  size);
		if (!block)
			return NULL;
		block->older = arena->newest;
		arena->newest = block;
		start = 0;
	}
	arena->used = start + size;
	return block->bytes + start;
}

void *arena_take(struct arena *arena, size_t count, size_t size)
{
	size_t total;
	if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 4)
		return NULL;
	return take_bytes(arena, total, alignof(max_align_t));
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	void *items = arena_take(arena, count, size);
	return items ? memset(items, 0, count * size) : NULL;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
	void *copy = arena_take(arena, count, size);
	return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	char *copy = take_bytes(arena, length + 1, 1);
	if (!copy)
		return NULL;
	memcpy(copy, text, length);
	copy[length] = '\0';
	return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	return arena_adopt(arena, FORMAT_ARGUMENTS(format));
}

char *arena_adopt(struct arena *arena, char *text)
{
	char *copy = text ? arena_strdup(arena, text) : NULL;
	free(text);
	return copy;
}

void arena_absorb(struct arena *arena, struct arena *other)
{
	if (!other->newest)
		return;
	struct arena_block *oldest = other->newest;
	while (oldest->older)
		oldest = oldest->older;
	oldest->older = arena->newest;
	*arena = *other;
	*other = (struct arena){0};
}

void arena_release(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *block = arena->newest;
		arena->newest = block->older;
		free(block);
	}
	arena->used = 0;
}
