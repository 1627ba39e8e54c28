#include "code/kernel_tables.h"

#include "target/relocations.h"

#include <gelf.h>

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
};

/* The ftrace table of a module that was built with -fpatchable-function-entry. */
static const char patchable_entries[] = "__patchable_function_entries";

/* Each entry starts with a place in the code: a pointer, or a 32-bit distance from the entry. */
struct layout {
	size_t entry_size; /* 0 for a table that is of no use on this machine. */
	bool is_relative;
};

static struct layout layout_of(enum kernel_table table, const struct arch *arch)
{
	const size_t word = sizeof(int32_t);
	switch (table) {
	case TABLE_JUMP_LABELS:
		return (struct layout){2 * word + arch->address_size, arch->elf_machine != EM_ARM};
	case TABLE_STATIC_CALLS:
		return (struct layout){2 * word, true};
	case TABLE_BUGS:
		/* Entries vary with the configuration, but no other word of one leads to code. */
		return (struct layout){word, arch->address_size > word};
	case TABLE_EXCEPTIONS:
	case TABLE_ALTERNATIVES:
		return (struct layout){arch->elf_machine == EM_AARCH64 ? 3 * word : 0, true};
	default:
		return (struct layout){arch->address_size, false};
	}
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

static struct dwfind_error *read_kernel_table(const struct image *image, struct range table,
					      struct layout layout, struct address_set *places)
{
	struct cursor cursor =
		cursor_over(image_bytes_at(image, table.low), image_is_big_endian(image));
	cursor = cursor_split(&cursor, table.high - table.low);
	size_t count = cursor_left(&cursor) / layout.entry_size;
	TRY(VECTOR_RESERVE(&places->addresses, count));

	for (size_t i = 0; i < count; i++) {
		struct cursor entry = cursor_split(&cursor, layout.entry_size);
		uint64_t place = table.low + i * layout.entry_size;
		if (layout.is_relative)
			place += (uint64_t)(int32_t)cursor_u32(&entry);
		else
			place = cursor_uint(&entry, image_arch(image)->address_size);
		if (place)
			TRY(VECTOR_PUSH(&places->addresses, place));
	}
	if (count && places->addresses.count == 0)
		return read_boot_relocations(image, table, places);
	return NULL;
}

/* Whether an entry is relative or not, its place is its relocation's symbol plus the addend. */
static struct dwfind_error *read_relocated_places(const struct image *image,
						  struct relocation_table *table,
						  struct layout layout, struct address_set *places)
{
	for (struct relocation relocation; next_relocation(table, &relocation);) {
		const struct elf_section *section = relocation.symbol_section;
		if (relocation.offset % layout.entry_size != 0 || !section ||
		    !(section->header.sh_flags & SHF_EXECINSTR))
			continue;
		if (!table->has_addends) {
			struct cursor entry =
				cursor_over(bytes_from(table->patched->stored, relocation.offset),
					    image_is_big_endian(image));
			relocation.addend = (int32_t)cursor_u32(&entry);
			if (entry.failed)
				break;
		}
		TRY(VECTOR_PUSH(&places->addresses, relocation_target(&relocation)));
	}
	return NULL;
}

static struct dwfind_error *read_module_table(const struct image *image, const char *name,
					      struct layout layout, struct address_set *places)
{
	for (struct relocation_table table = {0}; next_relocation_table(image, &table);)
		if (strcmp(table.patched->name, name) == 0)
			TRY(read_relocated_places(image, &table, layout, places));
	return NULL;
}

/* Newer arm64 kernels list a literal that lies just before each function, not the function. */
static void skip_ftrace_literals(const struct symbols *symbols, struct address_set *places)
{
	const uint64_t literal_size = sizeof(uint64_t);
	if (places->addresses.count == 0)
		return;
	uint64_t first = places->addresses.items[0];
	if (symbols_starting_at(symbols, first).count == 0 &&
	    symbols_starting_at(symbols, first + literal_size).count > 0)
		VECTOR_FOREACH(place, &places->addresses)
			*place += literal_size;
}

static struct dwfind_error *read_table(const struct image *image, const struct symbols *symbols,
				       enum kernel_table table, struct range extent,
				       struct address_set *places)
{
	const struct arch *arch = image_arch(image);
	struct layout layout = arch ? layout_of(table, arch) : (struct layout){0};
	if (layout.entry_size == 0)
		return NULL;
	if (image_kind(image) == IMAGE_MODULE) {
		TRY(read_module_table(image, table_bounds[table].section, layout, places));
		if (table == TABLE_FTRACE)
			TRY(read_module_table(image, patchable_entries, layout, places));
	} else {
		TRY(read_kernel_table(image, extent, layout, places));
	}
	if (table == TABLE_FTRACE && arch->elf_machine == EM_AARCH64)
		skip_ftrace_literals(symbols, places);
	return address_set_index(places);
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
		TRY(read_table(image, tables->symbols, table, extents[table],
			       &tables->places[table]));
	return NULL;
}

static void destroy_tables(void *value)
{
	struct kernel_tables *tables = value;
	for (enum kernel_table table = 0; table < TABLE_COUNT; table++)
		address_set_release(&tables->places[table]);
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
