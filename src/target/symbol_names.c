/* Looking symbols up by name: by a scan at first, and through an index once many are asked for. */
#include "base/parallel.h"
#include "base/text.h"
#include "target/symbols_private.h"

#include <xxhash.h>

enum {
	SCANS_BEFORE_INDEX = 8, /* The index costs about as much as this many. */
	OPENING_LENGTH = 4,
	OPENING_FACTOR = 31,
	OPENINGS = 1 << 12,
};

/* Chains of entries with one hash. A link is an entry's number plus 1, and 0 ends the chain. */
struct name_index {
	size_t bucket_count;
	entry_number *next;
	entry_number heads[];
};

struct query {
	const struct symbols *symbols;
	const char *name;
	symbol_list *found;
};

static size_t bucket_of(const struct name_index *index, const char *name)
{
	return XXH3_64bits(name, (size_t)(strchrnul(name, '@') - name)) % index->bucket_count;
}

static const char *name_of(const struct symbols *symbols, size_t number)
{
	const struct symbol_table *table = symbols_table_of(symbols, &number);
	struct symbol_entry entry = symbol_table_entry(table, number);
	return symbol_table_name(table, &entry);
}

static struct dwfind_error *build_index(const struct symbols *symbols)
{
	HOLD_LOCK(&symbols->names->lock);
	if (atomic_load(&symbols->names->index))
		return NULL;
	size_t count = symbols_entry_count(symbols);
	struct name_index *index =
		calloc(1, sizeof(*index) + (2 * count + 1) * sizeof(entry_number));
	TRY_ALLOC(index);
	index->bucket_count = count + 1;
	index->next = index->heads + index->bucket_count;
	for (size_t link = count; link > 0; link--) {
		const char *name = name_of(symbols, link - 1);
		if (name[0] == '\0')
			continue;
		entry_number *head = &index->heads[bucket_of(index, name)];
		index->next[link - 1] = *head;
		*head = (entry_number)link;
	}
	atomic_store(&symbols->names->index, index);
	return NULL;
}

/* Gives the copy of entry `number` that lasts as long as the image. */
static struct dwfind_error *lasting_symbol(const struct symbols *symbols, size_t number,
					   const struct symbol *decoded,
					   const struct symbol **symbol)
{
	struct symbol_span aliases = symbols_starting_at(symbols, decoded->address);
	VECTOR_FOREACH(alias, &aliases) {
		*symbol = alias;
		if (is_same_symbol(alias, decoded))
			return NULL;
	}
	struct name_lookup *names = symbols->names;
	HOLD_LOCK(&names->lock);
	if ((*symbol = map_get(&names->outside_code, number)))
		return NULL;
	struct symbol *copy = arena_copy(&names->arena, decoded, 1, sizeof(*decoded));
	TRY_ALLOC(copy && (copy->name = arena_strdup(&names->arena, decoded->name)));
	*symbol = copy;
	return map_put(&names->outside_code, number, copy);
}

static struct dwfind_error *add_match(const struct query *query, size_t number)
{
	size_t index = number;
	const struct symbol_table *table = symbols_table_of(query->symbols, &index);
	struct symbol_entry entry = symbol_table_entry(table, index);
	if (!symbol_table_is_definition(table, &entry))
		return NULL;
	AUTO_ARENA struct arena arena = {0};
	struct symbol decoded;
	TRY(symbol_table_decode(table, index, &arena, &decoded));
	if (strcmp(decoded.name, query->name) != 0)
		return NULL;
	const struct symbol *symbol;
	TRY(lasting_symbol(query->symbols, number, &decoded, &symbol));
	return VECTOR_PUSH(query->found, symbol);
}

static struct dwfind_error *scan_table(const struct query *query, const struct symbol_table *table,
				       size_t first_number)
{
	for (size_t index = 0; index < table->count; index++) {
		struct symbol_entry entry = symbol_table_entry(table, index);
		if (is_name_of_symbol(symbol_table_name(table, &entry), query->name))
			TRY(add_match(query, first_number + index));
	}
	return NULL;
}

static struct dwfind_error *find_matches(const struct query *query)
{
	const struct symbols *symbols = query->symbols;
	struct name_lookup *names = symbols->names;
	if (!atomic_load(&names->index)) {
		if (atomic_fetch_add(&names->scan_count, 1) < SCANS_BEFORE_INDEX) {
			TRY(scan_table(query, &symbols->tables[DYNAMIC_TABLE], 0));
			return scan_table(query, &symbols->tables[FULL_TABLE],
					  symbols->tables[DYNAMIC_TABLE].count);
		}
		TRY(build_index(symbols));
	}
	const struct name_index *index = atomic_load(&names->index);
	for (entry_number link = index->heads[bucket_of(index, query->name)]; link;
	     link = index->next[link - 1]) {
		if (is_name_of_symbol(name_of(symbols, link - 1), query->name))
			TRY(add_match(query, link - 1));
	}
	return NULL;
}

/* Of one symbol in both tables, the copy that has a version comes first. */
static int compare_matches(const void *left, const void *right)
{
	const struct symbol *a = *(const struct symbol *const *)left;
	const struct symbol *b = *(const struct symbol *const *)right;
	int order = ORDER(a->address, b->address) ?: ORDER(!a->version, !b->version);
	order = order ?: ORDER(b->is_default_version, a->is_default_version);
	return order ?: compare_strings(a->version, b->version);
}

struct dwfind_error *symbols_named(const struct symbols *symbols, const char *name,
				   symbol_list *found)
{
	AUTO_VECTOR symbol_list matches = {0};
	TRY(find_matches(&(struct query){symbols, name, &matches}));
	VECTOR_SORT(&matches, compare_matches);
	for (size_t i = 0; i < matches.count; i++) {
		if (i == 0 || !is_same_symbol(matches.items[i - 1], matches.items[i]))
			TRY(VECTOR_PUSH(found, matches.items[i]));
	}
	return NULL;
}

struct dwfind_error *image_symbols_named(struct image *image, const char *name, symbol_list *found)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	return symbols_named(symbols, name, found);
}

struct dwfind_error *symbol_of_data(const struct symbols *symbols, uint64_t address,
				    const struct symbol **found)
{
	*found = NULL;
	for (size_t number = 0; number < symbols_entry_count(symbols); number++) {
		size_t index = number;
		const struct symbol_table *table = symbols_table_of(symbols, &index);
		struct symbol_entry entry = symbol_table_entry(table, index);
		if (GELF_ST_TYPE(entry.info) != STT_OBJECT ||
		    !symbol_table_is_definition(table, &entry))
			continue;
		AUTO_ARENA struct arena arena = {0};
		struct symbol decoded;
		TRY(symbol_table_decode(table, index, &arena, &decoded));
		if (address - decoded.address < decoded.size)
			return lasting_symbol(symbols, number, &decoded, found);
	}
	return NULL;
}

/* A cheap hash of a name's first bytes, which keeps most symbols away from the map. */
static size_t opening_of(const char *name)
{
	size_t hash = 0;
	for (size_t i = 0; i < OPENING_LENGTH && name[i]; i++)
		hash = hash * OPENING_FACTOR + (uint8_t)name[i];
	return hash % OPENINGS;
}

/* `wanted` maps each name to the place for its symbol. */
static struct dwfind_error *scan_globals(const struct symbols *symbols,
					 const struct symbol_table *table, size_t first_number,
					 const struct map *wanted, const bool *is_opening)
{
	for (size_t index = table->first_global; index < table->count; index++) {
		struct symbol_entry entry = symbol_table_entry(table, index);
		/* Most are functions, and reading their names is most of the cost. */
		if (GELF_ST_TYPE(entry.info) == STT_FUNC && entry.size > 0)
			continue;
		const char *name = symbol_table_name(table, &entry);
		const struct symbol **place =
			is_opening[opening_of(name)] ? map_get_string(wanted, name) : NULL;
		if (!place || *place || GELF_ST_BIND(entry.info) == STB_LOCAL)
			continue;
		AUTO_VECTOR symbol_list matches = {0};
		TRY(add_match(&(struct query){symbols, name, &matches}, first_number + index));
		*place = matches.count > 0 ? matches.items[0] : NULL;
	}
	return NULL;
}

struct dwfind_error *symbols_find_globals(const struct symbols *symbols, const char *const *names,
					  size_t count, const struct symbol **found)
{
	AUTO_MAP struct map wanted = {0};
	bool is_opening[OPENINGS] = {false};
	for (size_t i = 0; i < count; i++) {
		found[i] = NULL;
		is_opening[opening_of(names[i])] = true;
		TRY(map_put_string(&wanted, names[i], &found[i]));
	}
	const struct symbol_table *dynamic = &symbols->tables[DYNAMIC_TABLE];
	TRY(scan_globals(symbols, dynamic, 0, &wanted, is_opening));
	return scan_globals(symbols, &symbols->tables[FULL_TABLE], dynamic->count, &wanted,
			    is_opening);
}

void name_lookup_free(struct name_lookup *names)
{
	if (!names)
		return;
	free(atomic_load(&names->index));
	map_release(&names->outside_code);
	arena_release(&names->arena);
	free(names);
}
