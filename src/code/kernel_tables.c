#include "code/kernel_tables.h"

#include "target/relocations.h"

#include <gelf.h>
#include <limits.h>

/* A kernel has two symbols around each such thing. A module has a section for it, if anything. */
struct bounds {
	const char *start;
	const char *end;
	const char *section;
};

static const struct bounds area_bounds[AREA_COUNT] = {
	[AREA_TEXT] = {"_stext", "_etext", NULL},
	[AREA_NOINSTR] = {"__noinstr_text_start", "__noinstr_text_end", ".noinstr.text"},
	[AREA_KPROBES] = {"__kprobes_text_start", "__kprobes_text_end", ".kprobes.text"},
	[AREA_ENTRY] = {"__entry_text_start", "__entry_text_end", NULL},
	[AREA_IRQ_ENTRY] = {"__irqentry_text_start", "__irqentry_text_end", NULL},
	[AREA_IDENTITY_MAPPED] = {"__idmap_text_start", "__idmap_text_end", NULL},
	[AREA_HYPERVISOR] = {"__hyp_text_start", "__hyp_text_end", NULL},
	[AREA_HYPERVISOR_IDENTITY_MAPPED] = {"__hyp_idmap_text_start", "__hyp_idmap_text_end",
					     NULL},
};

static const struct bounds table_bounds[TABLE_COUNT] = {
	[TABLE_FTRACE] = {"__start_mcount_loc", "__stop_mcount_loc", "__mcount_loc"},
	[TABLE_BLACKLIST] = {"__start_kprobe_blacklist", "__stop_kprobe_blacklist",
			     "_kprobe_blacklist"},
	[TABLE_JUMP_LABELS] = {"__start___jump_table", "__stop___jump_table", "__jump_table"},
	[TABLE_STATIC_CALLS] = {"__start_static_call_sites", "__stop_static_call_sites",
				".static_call_sites"},
	[TABLE_BUGS] = {"__start___bug_table", "__stop___bug_table", "__bug_table"},
	[TABLE_EXCEPTIONS] = {"__start___ex_table", "__stop___ex_table", "__ex_table"},
	[TABLE_ALTERNATIVES] = {"__alt_instructions", "__alt_instructions_end", ".altinstructions"},
	[TABLE_CFI_TRAPS] = {"__start___kcfi_traps", "__stop___kcfi_traps", "__kcfi_traps"},
};

/* The ftrace table of a module that was built with -fpatchable-function-entry. */
static const char patchable_entries[] = "__patchable_function_entries";

/* Each entry starts with a place in the code: a pointer, or a 32-bit distance from the field. */
struct layout {
	size_t entry_size; /* 0 for a table that is of no use on this machine. */
	uint8_t field_size;
	bool is_relative;
	bool has_onward; /* A second field of the same kind. */
};

static struct layout layout_of(enum kernel_table table, const struct arch *arch)
{
	const uint8_t word = sizeof(int32_t);
	const size_t two_words = sizeof(int32_t[2]), three_words = sizeof(int32_t[3]);
	bool is_arm64 = arch->elf_machine == EM_AARCH64;
	switch (table) {
	case TABLE_JUMP_LABELS:
		return (struct layout){two_words + arch->address_size, word,
				       arch->elf_machine != EM_ARM, true};
	case TABLE_STATIC_CALLS:
		return (struct layout){two_words, word, true, false};
	case TABLE_BUGS:
		return (struct layout){two_words, word, arch->address_size > word, false};
	case TABLE_EXCEPTIONS:
		return (struct layout){is_arm64 || arch->elf_machine == EM_X86_64 ? two_words : 0,
				       word, true, true};
	case TABLE_ALTERNATIVES:
		return (struct layout){is_arm64 ? three_words : 0, word, true, true};
	case TABLE_CFI_TRAPS:
		return (struct layout){word, word, true, false};
	default:
		return (struct layout){arch->address_size, arch->address_size, false, false};
	}
}

/* A table as it will be in memory. */
struct table_bytes {
	const struct image *image;
	uint64_t address;
	struct bytes bytes;
	struct layout layout;
};

static uint64_t number_at(const struct table_bytes *table, size_t offset, unsigned size)
{
	struct cursor cursor =
		cursor_over(bytes_from(table->bytes, offset), image_is_big_endian(table->image));
	return cursor_uint(&cursor, size);
}

static uint64_t place_at(const struct table_bytes *table, size_t offset)
{
	uint64_t field = number_at(table, offset, table->layout.field_size);
	return table->layout.is_relative ? table->address + offset + (uint64_t)(int32_t)field
					 : field;
}

static bool fits_entries_of(const struct table_bytes *table, size_t size)
{
	const size_t enough = 16;
	for (size_t i = 0; i < enough && i * size < table->bytes.size; i++)
		if (!image_is_code(table->image, place_at(table, i * size)) ||
		    place_at(table, i * size) - table->address < table->bytes.size)
			return false;
	return table->bytes.size % size == 0;
}

/* The entries of some tables grow with the version and the configuration. */
static size_t true_entry_size(const struct table_bytes *table)
{
	const size_t largest = 24;
	for (size_t size = table->layout.entry_size; size <= largest; size += sizeof(int32_t))
		if (fits_entries_of(table, size))
			return size;
	return sizeof(int32_t);
}

/* The flags end an entry, unless it has no line, and so has padding. */
static bool is_warning(const struct table_bytes *table, size_t offset)
{
	const size_t size = table->layout.entry_size, half = sizeof(uint16_t);
	const unsigned warning_flag = 1;
	size_t flags = size == sizeof(int32_t[2]) ? sizeof(int32_t) : size - half;
	return size > sizeof(int32_t) && number_at(table, offset + flags, half) & warning_flag;
}

static struct range section_extent(const struct image *image, const char *name)
{
	const struct section *section = name ? image_section_named(image, name) : NULL;
	return section ? (struct range){section->address, section->address + section->size}
		       : (struct range){0};
}

static struct range extent_between(const struct symbol *start, const struct symbol *end)
{
	return start && end && start->address < end->address
		       ? (struct range){start->address, end->address}
		       : (struct range){0};
}

/* Finds the areas, the origin and where each table lies, in one pass over the symbols. */
static struct dwfind_error *find_landmarks(struct kernel_tables *tables,
					   struct range table_extents[TABLE_COUNT])
{
	enum {
		PAIRS = AREA_COUNT + TABLE_COUNT,
		TEXT_SYMBOL = 2 * PAIRS
	};
	const char *names[TEXT_SYMBOL + 1] = {[TEXT_SYMBOL] = "_text"};
	const struct symbol *found[TEXT_SYMBOL + 1];
	for (size_t i = 0; i < PAIRS; i++) {
		const struct bounds *bounds =
			i < AREA_COUNT ? &area_bounds[i] : &table_bounds[i - AREA_COUNT];
		names[i] = bounds->start;
		names[PAIRS + i] = bounds->end;
	}
	TRY(symbols_find_globals(tables->symbols, names, COUNT_OF(names), found));
	for (size_t i = 0; i < PAIRS; i++) {
		struct range *extent =
			i < AREA_COUNT ? &tables->areas[i] : &table_extents[i - AREA_COUNT];
		*extent = extent_between(found[i], found[PAIRS + i]);
	}

	/* kallsyms may hold nothing before _stext, as on arm64, where _text marks a header. */
	const struct symbol *text = found[TEXT_SYMBOL], *stext = found[AREA_TEXT];
	tables->origin = !text || (stext && text->address < stext->address) ? stext : text;
	return NULL;
}

/* A relocatable 64-bit kernel has zeros in place of its pointers, and fills them in as it boots. */
static struct dwfind_error *read_boot_relocations(const struct image *image, struct range table,
						  struct address_set *places)
{
	const struct section *section = image_section_named(image, ".rela.dyn");
	if (!section)
		return NULL;
	struct cursor cursor =
		cursor_over(image_bytes_at(image, section->address), image_is_big_endian(image));
	while (cursor_left(&cursor) >= sizeof(Elf64_Rela)) {
		uint64_t place = cursor_u64(&cursor);
		uint64_t info = cursor_u64(&cursor);
		uint64_t addend = cursor_u64(&cursor);
		if (range_holds(table, place) && ELF64_R_SYM(info) == STN_UNDEF)
			TRY(VECTOR_PUSH(&places->addresses, addend));
	}
	return NULL;
}

static struct dwfind_error *read_entries(struct table_bytes *table, enum kernel_table kind,
					 struct kernel_tables *tables)
{
	if (kind == TABLE_BUGS || kind == TABLE_EXCEPTIONS)
		table->layout.entry_size = true_entry_size(table);
	const struct layout layout = table->layout;
	size_t count = table->bytes.size / layout.entry_size;
	TRY(VECTOR_RESERVE(&tables->places[kind].addresses, count));
	for (size_t offset = 0; offset < count * layout.entry_size; offset += layout.entry_size) {
		uint64_t place = place_at(table, offset);
		if (!place)
			continue;
		TRY(VECTOR_PUSH(&tables->places[kind].addresses, place));
		if (layout.has_onward)
			TRY(VECTOR_PUSH(&tables->onward[kind],
					place_at(table, offset + layout.field_size)));
		else if (kind == TABLE_BUGS)
			TRY(VECTOR_PUSH(&tables->onward[kind],
					is_warning(table, offset) ? place : 0));
	}
	return NULL;
}

static struct dwfind_error *read_kernel_table(struct table_bytes *table, enum kernel_table kind,
					      struct range extent, struct kernel_tables *tables)
{
	struct bytes rest = image_bytes_at(table->image, extent.low);
	table->address = extent.low;
	table->bytes = bytes_part(rest, 0, extent.high - extent.low);
	TRY(read_entries(table, kind, tables));
	if (table->bytes.size && tables->places[kind].addresses.count == 0)
		return read_boot_relocations(table->image, extent, &tables->places[kind]);
	return NULL;
}

/* Fills in the fields that lead to code. */
static void relocate(const struct table_bytes *table, struct relocation_table *relocations,
		     uint8_t *copy)
{
	const unsigned size = table->layout.field_size;
	for (struct relocation relocation; next_relocation(relocations, &relocation);) {
		const struct elf_section *section = relocation.symbol_section;
		if (!section || !(section->header.sh_flags & SHF_EXECINSTR) ||
		    bytes_from(table->bytes, relocation.offset).size < size)
			continue;
		if (!relocations->has_addends)
			relocation.addend = (int32_t)number_at(table, relocation.offset, size);
		uint64_t field = relocation_target(&relocation);
		if (table->layout.is_relative)
			field -= table->address + relocation.offset;
		for (unsigned i = 0; i < size; i++, field >>= CHAR_BIT)
			copy[relocation.offset +
			     (image_is_big_endian(table->image) ? size - 1 - i : i)] =
				(uint8_t)field;
	}
}

static struct dwfind_error *read_module_table(struct table_bytes *table, enum kernel_table kind,
					      const char *name, struct kernel_tables *tables)
{
	for (struct relocation_table each = {0}; next_relocation_table(table->image, &each);) {
		struct bytes stored = each.patched->stored;
		if (strcmp(each.patched->name, name) != 0 || stored.size == 0)
			continue;
		AUTO_FREE uint8_t *copy = malloc(stored.size);
		TRY_ALLOC(copy);
		struct table_bytes part = *table;
		part.address = each.patched->header.sh_addr;
		part.bytes = (struct bytes){memcpy(copy, stored.data, stored.size), stored.size};
		relocate(&part, &each, copy);
		TRY(read_entries(&part, kind, tables));
	}
	return NULL;
}

/* Newer arm64 kernels list a literal just before each function. The no-ops follow any `bti c`. */
static void skip_ftrace_literals(const struct image *image, const struct symbols *symbols,
				 struct address_set *places)
{
	const uint64_t literal_size = sizeof(uint64_t);
	const uint32_t bti_c = 0xd503245f;
	if (places->addresses.count == 0)
		return;
	uint64_t first = places->addresses.items[0];
	if (symbols_starting_at(symbols, first).count > 0 ||
	    symbols_starting_at(symbols, first + literal_size).count == 0)
		return;
	VECTOR_FOREACH(place, &places->addresses) {
		*place += literal_size;
		struct cursor code = cursor_over(image_bytes_at(image, *place), false);
		if (cursor_u32(&code) == bti_c)
			*place += sizeof(bti_c);
	}
}

static struct dwfind_error *read_table(const struct image *image, enum kernel_table kind,
				       struct range extent, struct kernel_tables *tables)
{
	const struct arch *arch = image_arch(image);
	struct table_bytes table = {image,
				    .layout = arch ? layout_of(kind, arch) : (struct layout){0}};
	if (table.layout.entry_size == 0)
		return NULL;
	if (image_kind(image) == IMAGE_MODULE) {
		TRY(read_module_table(&table, kind, table_bounds[kind].section, tables));
		if (kind == TABLE_FTRACE)
			TRY(read_module_table(&table, kind, patchable_entries, tables));
	} else {
		TRY(read_kernel_table(&table, kind, extent, tables));
	}
	if (kind == TABLE_FTRACE && arch->elf_machine == EM_AARCH64)
		skip_ftrace_literals(image, tables->symbols, &tables->places[kind]);
	return address_set_index(&tables->places[kind]);
}

static struct dwfind_error *read_tables(struct image *image, struct kernel_tables *tables)
{
	struct range extents[TABLE_COUNT] = {0};
	TRY(image_symbols(image, &tables->symbols));
	if (image_kind(image) == IMAGE_MODULE)
		for (enum kernel_area area = 0; area < AREA_COUNT; area++)
			tables->areas[area] = section_extent(image, area_bounds[area].section);
	else
		TRY(find_landmarks(tables, extents));
	for (enum kernel_table table = 0; table < TABLE_COUNT; table++)
		TRY(read_table(image, table, extents[table], tables));
	return NULL;
}

static void destroy_tables(void *value)
{
	struct kernel_tables *tables = value;
	for (enum kernel_table table = 0; table < TABLE_COUNT; table++) {
		address_set_release(&tables->places[table]);
		vector_release(&tables->onward[table]);
	}
	free(tables);
}

static struct dwfind_error *create_tables(struct image *image, void **value)
{
	struct kernel_tables *tables = calloc(1, sizeof(*tables));
	TRY_ALLOC(tables);
	struct dwfind_error *error = read_tables(image, tables);
	if (error)
		destroy_tables(tables);
	else
		*value = tables;
	return error;
}

struct dwfind_error *image_kernel_tables(struct image *image, const struct kernel_tables **tables)
{
	static const struct image_extra kind = {create_tables, destroy_tables};
	void *value;
	TRY(image_extra(image, &kind, &value));
	*tables = value;
	return NULL;
}

uint64_t kernel_table_onward(const struct kernel_tables *tables, enum kernel_table table,
			     uint64_t place)
{
	const struct address_set *places = &tables->places[table];
	const uint64_t *found = address_set_find(places, place, place + 1);
	size_t index = found ? (size_t)(found - places->addresses.items) : SIZE_MAX;
	return index < tables->onward[table].count ? tables->onward[table].items[index] : 0;
}
