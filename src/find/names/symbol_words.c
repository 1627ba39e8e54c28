#include "find/names/symbol_words.h"

#include "find/sieve.h"

enum {
	BLOCK_SIZE = 64,
};

/* Marks each block in which a name with the word may start. Names can share their ends. */
static void mark_blocks(struct bytes strings, const char *word, bool *is_marked)
{
	size_t length = strlen(word);
	if (strings.size < length)
		return;
	/* A word's end is rarer than its start. */
	size_t lead = length > NEEDLE_SIZE ? length - NEEDLE_SIZE : 0;
	struct sieve sieve = {0};
	sieve_add(&sieve, 0, word + lead, length - lead);
	const uint8_t *end = strings.data + strings.size, *stop = end - (length - lead) + 1;
	const uint8_t *marked_to = strings.data;
	for (const uint8_t *at = strings.data + lead;
	     (at = sieve_next(&sieve, at, stop, end)) < stop; at++) {
		const uint8_t *hit = at - lead;
		if (memcmp(hit, word, length) != 0)
			continue;
		const uint8_t *start =
			memrchr(marked_to, '\0', (size_t)(hit - marked_to)) ?: marked_to;
		size_t first = (size_t)(start - strings.data) / BLOCK_SIZE;
		memset(is_marked + first, true,
		       (size_t)(hit - strings.data) / BLOCK_SIZE - first + 1);
		marked_to = hit;
	}
}

struct dwfind_error *symbols_holding_word(const struct symbols *symbols, const char *word,
					  symbol_list *found)
{
	struct bytes strings = *word ? symbols_main_strings(symbols) : (struct bytes){0};
	AUTO_FREE bool *is_marked = calloc(strings.size / BLOCK_SIZE + 1, sizeof(*is_marked));
	TRY_ALLOC(is_marked);
	if (strings.data)
		mark_blocks(strings, word, is_marked);
	struct symbol_span all = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &all) {
		uintptr_t offset = (uintptr_t)symbol->name - (uintptr_t)strings.data;
		if ((offset >= strings.size || is_marked[offset / BLOCK_SIZE]) &&
		    strstr(symbol->name, word))
			TRY(VECTOR_PUSH(found, symbol));
	}
	return NULL;
}
