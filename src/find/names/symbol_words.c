#include "find/names/symbol_words.h"

#include "base/map.h"
#include "base/symbol_spelling.h"
#include "base/text.h"
#include "find/sieve.h"
#include "find/use_count.h"

enum {
	BLOCK_SIZE = 64,
	SCANS_BEFORE_TABLE = 16, /* The table costs about as much as this many. */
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

/* `*is_marked` is the caller's to free. */
static struct dwfind_error *find_word(struct bytes strings, const char *word, bool **is_marked)
{
	TRY_ALLOC(*is_marked = calloc(strings.size / BLOCK_SIZE + 1, sizeof(**is_marked)));
	if (strings.data)
		mark_blocks(strings, word, *is_marked);
	return NULL;
}

static struct dwfind_error *scan_symbols(const struct symbols *symbols, const char *word,
					 symbol_list *found)
{
	struct bytes strings = *word ? symbols_main_strings(symbols) : (struct bytes){0};
	AUTO_FREE bool *is_marked = NULL;
	TRY(find_word(strings, word, &is_marked));
	struct symbol_span all = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &all) {
		uintptr_t offset = (uintptr_t)symbol->name - (uintptr_t)strings.data;
		if ((offset >= strings.size || is_marked[offset / BLOCK_SIZE]) &&
		    strstr(symbol->name, word))
			TRY(VECTOR_PUSH(found, symbol));
	}
	return NULL;
}

struct namesake {
	const struct symbol *symbol;
	const struct namesake *next;
};

struct compound {
	const struct symbol *symbol;
	size_t offset;
};

/* For a handle that is asked often. Only the names that are mangled or have a dot are searched. */
struct name_table {
	struct map plain; /* To a namesake. */
	VECTOR(struct compound) compounds;
	struct text compound_names;
	struct arena arena;
};

static struct dwfind_error *add_symbol(struct name_table *table, const struct symbol *symbol)
{
	if (is_mangled(symbol->name) || strchr(symbol->name, '.')) {
		size_t offset = table->compound_names.bytes.count;
		text_append_bytes(&table->compound_names, symbol->name, strlen(symbol->name) + 1);
		if (table->compound_names.failed)
			return error_no_memory();
		return VECTOR_PUSH(&table->compounds, (struct compound){symbol, offset});
	}
	struct namesake *namesake;
	TRY_ALLOC(namesake = ARENA_NEW(&table->arena, struct namesake, 1));
	*namesake = (struct namesake){symbol, map_get_string(&table->plain, symbol->name)};
	return map_put_string(&table->plain, symbol->name, namesake);
}

static void destroy_table(void *value)
{
	struct name_table *table = value;
	map_release(&table->plain);
	vector_release(&table->compounds);
	text_release(&table->compound_names);
	arena_release(&table->arena);
	free(table);
}

static struct dwfind_error *create_table(struct image *image, void **value)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	TRY_ALLOC(*value = calloc(1, sizeof(struct name_table)));
	struct symbol_span all = symbols_in_code(symbols);
	struct dwfind_error *error = NULL;
	for (size_t i = 0; i < all.count && !error; i++)
		error = add_symbol(*value, &all.items[i]);
	if (error)
		destroy_table(*value);
	return error;
}

static int by_place(const void *left, const void *right)
{
	return ORDER(*(const struct symbol *const *)left, *(const struct symbol *const *)right);
}

static struct dwfind_error *search_table(const struct name_table *table, const char *name,
					 const char *word, symbol_list *found)
{
	struct bytes strings = {(const uint8_t *)table->compound_names.bytes.items,
				table->compound_names.bytes.count};
	AUTO_FREE bool *is_marked = NULL;
	TRY(find_word(strings, word, &is_marked));
	VECTOR_FOREACH(compound, &table->compounds)
		if (is_marked[compound->offset / BLOCK_SIZE] &&
		    strstr(compound->symbol->name, word))
			TRY(VECTOR_PUSH(found, compound->symbol));
	for (const struct namesake *at = map_get_string(&table->plain, name); at; at = at->next)
		TRY(VECTOR_PUSH(found, at->symbol));
	VECTOR_SORT(found, by_place);
	return NULL;
}

struct dwfind_error *symbols_like(struct image *image, const char *name, const char *word,
				  symbol_list *found)
{
	static const struct image_extra scans = {create_use_count, free};
	static const struct image_extra kind = {create_table, destroy_table};
	void *count, *table;
	TRY(image_extra(image, &scans, &count));
	if (*word && atomic_fetch_add((atomic_size_t *)count, 1) >= SCANS_BEFORE_TABLE) {
		TRY(image_extra(image, &kind, &table));
		return search_table(table, name, word, found);
	}
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	return scan_symbols(symbols, word, found);
}
