#include "target/symbol_table.h"

#include "base/symbol_spelling.h"
#include "base/text.h"

enum {
	VERSION_INDEX_MASK = 0x7fff,
	VERSION_HIDDEN = 0x8000,
	MAX_PADDING = 64,
};

static struct dwfind_error *name_version(struct symbol_table *table, uint16_t index,
					 const char *name)
{
	while (table->versions.count <= index)
		TRY(VECTOR_PUSH(&table->versions, NULL));
	table->versions.items[index] = name;
	return NULL;
}

static struct dwfind_error *read_versions(struct symbol_table *table)
{
	const struct elf_file *file = table->file;
	const struct elf_section *indices = elf_file_section_of_type(file, SHT_GNU_versym);
	const struct elf_section *definitions = elf_file_section_of_type(file, SHT_GNU_verdef);
	if (!indices || !definitions)
		return NULL;
	table->version_indices = indices->stored;
	struct cursor record = elf_file_cursor(file, definitions->stored);
	for (;;) {
		struct cursor fields = record, auxiliary = record;
		cursor_take(&fields, offsetof(GElf_Verdef, vd_ndx));
		uint16_t index = cursor_u16(&fields) & VERSION_INDEX_MASK;
		cursor_take(&fields, offsetof(GElf_Verdef, vd_aux) - offsetof(GElf_Verdef, vd_cnt));
		cursor_take(&auxiliary, cursor_u32(&fields));
		const char *name =
			string_at(elf_file_linked_bytes(file, definitions), cursor_u32(&auxiliary));
		if (index > VER_NDX_GLOBAL && !auxiliary.failed)
			TRY(name_version(table, index, name));
		uint32_t next = cursor_u32(&fields);
		if (next == 0 || !cursor_take(&record, next))
			return NULL;
	}
}

struct dwfind_error *symbol_table_open(const struct elf_file *file, GElf_Word type,
				       struct symbol_table *table)
{
	*table = (struct symbol_table){.file = file};
	const struct elf_section *section = elf_file_section_of_type(file, type);
	if (!section || section->header.sh_size == 0)
		return NULL;
	struct bytes strings = elf_file_linked_bytes(file, section);
	if (!section->stored.data || (section->header.sh_flags & SHF_COMPRESSED) ||
	    strings.size == 0 || strings.data[strings.size - 1] != '\0')
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "the symbol table %s of %s is damaged, and is left out",
				 section->name, file->path);
	table->entries = section->stored.data;
	table->entry_size = gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	table->count = section->stored.size / table->entry_size;
	table->first_global = section->header.sh_info;
	table->strings = strings;
	if (type == SHT_DYNSYM)
		return read_versions(table);
	table->names_have_versions = memchr(strings.data, '@', strings.size) != NULL;
	const struct elf_section *indices = elf_file_section_of_type(file, SHT_SYMTAB_SHNDX);
	if (indices)
		table->large_section_indices = indices->stored;
	return NULL;
}

void symbol_table_release(struct symbol_table *table)
{
	vector_release(&table->versions);
	vector_release(&table->descriptors.targets);
}

/* Constants may share a segment with code, so the entry's type must tell them apart. */
const struct elf_section *symbol_table_made_section(const struct symbol_table *table,
						    const struct symbol_entry *entry)
{
	unsigned type = GELF_ST_TYPE(entry->info);
	if (entry->section == SHN_UNDEF || entry->section == SHN_ABS || type == STT_OBJECT ||
	    type == STT_TLS)
		return NULL;
	return elf_file_section_at(table->file, entry->value);
}

bool symbol_table_is_definition(const struct symbol_table *table, const struct symbol_entry *entry)
{
	const char *name = symbol_table_name(table, entry);
	if (entry->section == SHN_UNDEF || entry->section == SHN_COMMON || entry->name == 0)
		return false;
	switch (GELF_ST_TYPE(entry->info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
	case STT_TLS:
		return true;
	case STT_NOTYPE:
		return name[0] != '\0' && name[0] != '$' && !starts_with(name, ".L");
	default:
		return false;
	}
}

static enum symbol_kind kind_of(const struct symbol_entry *entry, const char *name)
{
	switch (GELF_ST_TYPE(entry->info)) {
	case STT_FUNC:
		return entry->size <= MAX_PADDING && is_padding_symbol(name) ? SYMBOL_LABEL
									     : SYMBOL_FUNCTION;
	case STT_GNU_IFUNC:
		return SYMBOL_IFUNC;
	case STT_OBJECT:
		return SYMBOL_OBJECT;
	case STT_TLS:
		return SYMBOL_THREAD_LOCAL;
	default:
		return SYMBOL_LABEL;
	}
}

static struct dwfind_error *split_version(struct arena *arena, struct symbol *symbol)
{
	const char *at = *symbol->name ? strchr(symbol->name + 1, '@') : NULL;
	if (!at)
		return NULL;
	symbol->is_default_version = at[1] == '@';
	symbol->version = symbol->is_default_version ? at + 2 : at + 1;
	TRY_ALLOC(symbol->name = arena_strndup(arena, symbol->name, (size_t)(at - symbol->name)));
	return NULL;
}

static void look_up_version(const struct symbol_table *table, size_t index, struct symbol *symbol)
{
	struct cursor cursor = elf_file_cursor(table->file, table->version_indices);
	cursor_take(&cursor, index * sizeof(GElf_Versym));
	uint16_t version = cursor_u16(&cursor);
	if ((version & VERSION_INDEX_MASK) < table->versions.count)
		symbol->version = table->versions.items[version & VERSION_INDEX_MASK];
	symbol->is_default_version = !symbol->version || !(version & VERSION_HIDDEN);
}

struct dwfind_error *symbol_table_decode(const struct symbol_table *table, size_t index,
					 struct arena *arena, struct symbol *symbol)
{
	struct symbol_entry entry = symbol_table_entry(table, index);
	const char *name = symbol_table_name(table, &entry);
	uint16_t machine = table->file->header.e_machine;
	*symbol = (struct symbol){
		.name = name,
		.address = symbol_table_address(table, &entry,
						symbol_table_section(table, index, &entry)),
		.size = entry.size,
		.kind = kind_of(&entry, name),
		.local_entry = machine == EM_PPC64 ? PPC64_LOCAL_ENTRY_OFFSET(entry.other) : 0,
		.is_default_version = true,
		.is_global = GELF_ST_BIND(entry.info) != STB_LOCAL,
	};
	symbol->is_thumb = machine == EM_ARM && (entry.value & 1) &&
			   (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_IFUNC);
	if (table->versions.count > 0)
		look_up_version(table, index, symbol);
	/* Go's names may hold an '@', but no version. */
	return table->names_have_versions && !strchr(name, '/') ? split_version(arena, symbol)
								: NULL;
}
