#include "target/relocations.h"

#include "target/image_private.h"

#include <limits.h>

static const struct elf_section *section_numbered(const struct elf_file *file, size_t index)
{
	return index < file->sections.count ? &file->sections.items[index] : NULL;
}

bool next_relocation_table_in(const struct elf_file *file, struct relocation_table *table)
{
	for (size_t i = table->next_section; i < file->sections.count; i++) {
		const struct elf_section *section = &file->sections.items[i];
		const GElf_Shdr *header = &section->header;
		const struct elf_section *symbols = section_numbered(file, header->sh_link);
		if ((header->sh_type != SHT_RELA && header->sh_type != SHT_REL) || !symbols)
			continue;
		*table = (struct relocation_table){
			.name = section->name,
			.patched = section_numbered(file, header->sh_info) ?: file->sections.items,
			.has_addends = header->sh_type == SHT_RELA,
			.file = file,
			.entries = elf_getdata(section->handle, NULL),
			.symbols = elf_getdata(symbols->handle, NULL),
			.symbol_names = elf_file_linked_bytes(file, symbols),
			.next_section = i + 1,
		};
		return true;
	}
	return false;
}

bool next_relocation_table(const struct image *image, struct relocation_table *table)
{
	return next_relocation_table_in(image->file, table);
}

static bool read_entry(struct relocation_table *table, GElf_Rela *entry)
{
	if (table->next_entry == INT_MAX)
		return false;
	if (table->has_addends)
		return gelf_getrela(table->entries, table->next_entry++, entry);
	GElf_Rel plain;
	if (!gelf_getrel(table->entries, table->next_entry++, &plain))
		return false;
	*entry = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
	return true;
}

bool next_relocation(struct relocation_table *table, struct relocation *relocation)
{
	for (GElf_Rela entry; read_entry(table, &entry);) {
		GElf_Sym symbol;
		if (!gelf_getsym(table->symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
			continue;
		*relocation = (struct relocation){
			.offset = entry.r_offset,
			.index = table->next_entry - 1,
			.type = GELF_R_TYPE(entry.r_info),
			.addend = entry.r_addend,
			.symbol = symbol,
			.symbol_name = string_at(table->symbol_names, symbol.st_name),
			.symbol_section = section_numbered(table->file, symbol.st_shndx),
		};
		return true;
	}
	return false;
}

void cancel_relocation(struct relocation_table *table, const struct relocation *relocation)
{
	gelf_update_rela(table->entries, relocation->index, &(GElf_Rela){0});
}
