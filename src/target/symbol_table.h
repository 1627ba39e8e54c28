/* One .symtab or .dynsym, read in place. */
#ifndef TARGET_SYMBOL_TABLE_H
#define TARGET_SYMBOL_TABLE_H

#include "target/descriptors.h"
#include "target/symbols.h"

struct symbol_table {
	const struct elf_file *file;
	struct descriptors descriptors;
	const uint8_t *entries;
	size_t entry_size;
	size_t count;
	size_t first_global;
	struct bytes strings; /* Its last byte is 0. */
	struct bytes large_section_indices;
	struct bytes version_indices;
	VECTOR(const char *) versions; /* By index; NULL for one that the file does not define. */
	bool names_have_versions;
};

/* What an entry says, before its name is looked at. */
struct symbol_entry {
	uint64_t value;
	uint64_t size;
	uint32_t name;
	uint16_t section;
	uint8_t info;
	uint8_t other;
};

/* A file that lacks the table gives an empty one. `type` is SHT_SYMTAB or SHT_DYNSYM. */
MUST_USE struct dwfind_error *symbol_table_open(const struct elf_file *file, GElf_Word type,
						struct symbol_table *table);
void symbol_table_release(struct symbol_table *table);

static inline void follow_descriptor(const struct symbol_table *table, struct symbol_entry *entry)
{
	const struct descriptor_target *code = descriptor_target(&table->descriptors, entry->value);
	if (code && GELF_ST_TYPE(entry->info) != STT_SECTION) {
		entry->value = code->value;
		entry->section = code->section;
	}
}

static inline void symbol_table_prefetch(const struct symbol_table *table, size_t index)
{
	__builtin_prefetch(table->entries + index * table->entry_size);
}

static inline struct symbol_entry symbol_table_entry(const struct symbol_table *table, size_t index)
{
	bool is_wide = elf_file_address_size(table->file) == sizeof(Elf64_Addr);
	struct symbol_entry entry;
	if (is_wide) {
		Elf64_Sym raw;
		memcpy(&raw, table->entries + index * sizeof(raw), sizeof(raw));
		entry = (struct symbol_entry){raw.st_value, raw.st_size, raw.st_name,
					      raw.st_shndx, raw.st_info, raw.st_other};
	} else {
		Elf32_Sym raw;
		memcpy(&raw, table->entries + index * sizeof(raw), sizeof(raw));
		entry = (struct symbol_entry){raw.st_value, raw.st_size, raw.st_name,
					      raw.st_shndx, raw.st_info, raw.st_other};
	}
	if (elf_file_is_big_endian(table->file) != (BYTE_ORDER == BIG_ENDIAN)) {
		entry.value = is_wide ? __builtin_bswap64(entry.value)
				      : __builtin_bswap32((uint32_t)entry.value);
		entry.size = is_wide ? __builtin_bswap64(entry.size)
				     : __builtin_bswap32((uint32_t)entry.size);
		entry.name = __builtin_bswap32(entry.name);
		entry.section = __builtin_bswap16(entry.section);
	}
	if (table->descriptors.section != 0 && entry.section == table->descriptors.section)
		follow_descriptor(table, &entry);
	return entry;
}

/* As stored, so perhaps with "@VERSION". */
static inline const char *symbol_table_name(const struct symbol_table *table,
					    const struct symbol_entry *entry)
{
	return entry->name < table->strings.size ? (const char *)table->strings.data + entry->name
						 : "";
}

static inline bool is_name_of_symbol(const char *stored, const char *name)
{
	while (*name && *name == *stored)
		name++, stored++;
	return *name == '\0' && (*stored == '\0' || *stored == '@');
}

/* For a file with no section headers: the section of an entry that is code, or NULL. */
const struct elf_section *symbol_table_made_section(const struct symbol_table *table,
						    const struct symbol_entry *entry);

/* The section that defines entry `index`, or NULL. */
static inline const struct elf_section *symbol_table_section(const struct symbol_table *table,
							     size_t index,
							     const struct symbol_entry *entry)
{
	uint32_t section = entry->section;
	if (table->file->has_made_sections)
		return symbol_table_made_section(table, entry);
	if (section == SHN_XINDEX) {
		struct cursor cursor = elf_file_cursor(table->file, table->large_section_indices);
		cursor_take(&cursor, index * sizeof(Elf32_Word));
		section = cursor_u32(&cursor);
	} else if (section >= SHN_LORESERVE) {
		return NULL;
	}
	bool exists = section != SHN_UNDEF && section < table->file->sections.count;
	return exists ? &table->file->sections.items[section] : NULL;
}

/* With the Thumb bit cleared. A thread-local symbol has its offset in place of an address. */
static inline uint64_t symbol_table_address(const struct symbol_table *table,
					    const struct symbol_entry *entry,
					    const struct elf_section *section)
{
	const GElf_Ehdr *header = &table->file->header;
	unsigned type = GELF_ST_TYPE(entry->info);
	uint64_t address = entry->value;
	if (header->e_machine == EM_ARM && (type == STT_FUNC || type == STT_GNU_IFUNC))
		address &= ~UINT64_C(1);
	if (header->e_type == ET_REL && section && type != STT_TLS)
		address += section->header.sh_addr;
	return section && type != STT_TLS ? address + table->file->shift : address;
}

/* Whether the entry names something: no import, file, section, mapping symbol or local label. */
bool symbol_table_is_definition(const struct symbol_table *table, const struct symbol_entry *entry);
/* `arena` takes the name where a version must be cut off it. */
MUST_USE struct dwfind_error *symbol_table_decode(const struct symbol_table *table, size_t index,
						  struct arena *arena, struct symbol *symbol);

#endif
