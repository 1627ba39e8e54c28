#include "target/listed_symbols.h"

#include "base/key_sort.h"
#include "target/addresses.h"
#include "target/debug_search.h"
#include "target/image_private.h"
#include "target/symbol_table.h"

enum {
	MAX_LISTED_ALIASES = 1024,
};

struct listed {
	uint64_t address;
	uint32_t index;
	uint32_t file_index; /* Of the STT_FILE entry that it comes under, or 0. */
};

struct listing {
	struct symbol_table table;
	VECTOR(struct listed) by_address;
};

/* Globals all come last, so they are under a file only in a table that has just the one. */
static struct dwfind_error *list_entries(struct listing *listing)
{
	const struct symbol_table *table = &listing->table;
	uint32_t file_index = 0;
	for (uint32_t index = 1; index < table->count && index < UINT32_MAX; index++) {
		struct symbol_entry entry = symbol_table_entry(table, index);
		const struct elf_section *section = symbol_table_section(table, index, &entry);
		if (GELF_ST_TYPE(entry.info) == STT_FILE)
			file_index = index;
		if (!section || !(section->header.sh_flags & SHF_ALLOC) ||
		    GELF_ST_TYPE(entry.info) == STT_TLS ||
		    !symbol_table_is_definition(table, &entry))
			continue;
		uint64_t address = symbol_table_address(table, &entry, section);
		bool has_file = GELF_ST_BIND(entry.info) == STB_LOCAL || file_index == 1;
		if (address - section->header.sh_addr < section->header.sh_size)
			TRY(VECTOR_PUSH(
				&listing->by_address,
				(struct listed){address, index, has_file ? file_index : 0}));
	}
	return VECTOR_SORT_BY_KEY(&listing->by_address, address);
}

static void destroy_listing(void *value)
{
	struct listing *listing = value;
	symbol_table_release(&listing->table);
	vector_release(&listing->by_address);
	free(listing);
}

static struct dwfind_error *create_listing(struct image *image, const struct elf_file *file,
					   void **value)
{
	struct listing *listing;
	TRY_ALLOC(listing = calloc(1, sizeof(*listing)));
	GElf_Word type = elf_file_section_of_type(file, SHT_SYMTAB) ? SHT_SYMTAB : SHT_DYNSYM;
	struct dwfind_error *error =
		context_tolerate(image->context, symbol_table_open(file, type, &listing->table))
			?: descriptors_read(file, image->file, &listing->table.descriptors)
			?: list_entries(listing);
	if (error)
		destroy_listing(listing);
	else
		*value = listing;
	return error;
}

static struct dwfind_error *create_own_listing(struct image *image, void **value)
{
	return create_listing(image, image->file, value);
}

static struct dwfind_error *create_debug_listing(struct image *image, void **value)
{
	struct elf_file *file;
	TRY(image_fullest_file(image, &file));
	return create_listing(image, file, value);
}

static struct dwfind_error *listing_of(struct image *image, enum symbol_source source,
				       const struct listing **listing)
{
	static const struct image_extra own = {create_own_listing, destroy_listing};
	static const struct image_extra debug = {create_debug_listing, destroy_listing};
	struct elf_file *file = image->file;
	if (source == SYMBOLS_OF_DEBUG_FILE)
		TRY(image_fullest_file(image, &file));
	bool is_apart = file != image->file && elf_file_section_of_type(file, SHT_SYMTAB);
	void *value;
	TRY(image_extra(image, is_apart ? &debug : &own, &value));
	*listing = value;
	return NULL;
}

static struct dwfind_recorded_symbol
describe(const struct image *image, const struct symbol_table *table, const struct listed *listed)
{
	struct symbol_entry entry = symbol_table_entry(table, listed->index);
	struct symbol_entry file = symbol_table_entry(table, listed->file_index);
	return (struct dwfind_recorded_symbol){
		.name = symbol_table_name(table, &entry),
		.file = listed->file_index ? symbol_table_name(table, &file) : NULL,
		.address = address_for_display(image, listed->address),
		.size = entry.size,
		.type = GELF_ST_TYPE(entry.info),
		.is_local = GELF_ST_BIND(entry.info) == STB_LOCAL,
	};
}

struct dwfind_error *listed_symbols_before(struct image *image, enum symbol_source source,
					   uint64_t address, struct arena *arena,
					   const struct dwfind_recorded_symbol **found)
{
	*found = NULL;
	const struct listing *listing;
	TRY(listing_of(image, source, &listing));
	const struct listed *all = listing->by_address.items;
	const struct section *section = image_section_at(image, address);
	size_t end = PARTITION_POINT(i, listing->by_address.count, all[i].address <= address);
	if (!section || end == 0 || all[end - 1].address < section->address)
		return NULL;
	for (size_t at = end;
	     at > 0 && all[at - 1].address == all[end - 1].address && end - at < MAX_LISTED_ALIASES;
	     at--) {
		struct dwfind_recorded_symbol symbol =
			describe(image, &listing->table, &all[at - 1]);
		symbol.next = *found;
		TRY_ALLOC(*found = arena_copy(arena, &symbol, 1, sizeof(symbol)));
	}
	return NULL;
}
