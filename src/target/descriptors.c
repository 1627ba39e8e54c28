#include "target/descriptors.h"

#include "target/relocations.h"

static uint16_t index_in(const struct elf_file *file, const struct elf_section *section)
{
	size_t index = section ? (size_t)(section - file->sections.items) : 0;
	return index < SHN_LORESERVE ? (uint16_t)index : 0;
}

static const struct elf_section *code_section_at(const struct elf_file *file, uint64_t address)
{
	VECTOR_FOREACH(section, &file->sections)
		if ((section->header.sh_flags & SHF_EXECINSTR) &&
		    address - section->header.sh_addr < section->header.sh_size)
			return section;
	return NULL;
}

/* In an object, only a relocation tells where a descriptor leads. */
static void relocate(const struct elf_file *file, const struct elf_file *code,
		     const struct elf_section *stored, struct descriptors *descriptors)
{
	for (struct relocation_table table = {0}; next_relocation_table_in(code, &table);) {
		for (struct relocation entry;
		     table.patched == stored && next_relocation(&table, &entry);) {
			const struct elf_section *section = entry.symbol_section;
			if (entry.type != R_PPC64_ADDR64 || !section ||
			    entry.offset / sizeof(uint64_t) >= descriptors->targets.count)
				continue;
			if (file != code)
				section = elf_file_section(file, section->name);
			descriptors->targets.items[entry.offset / sizeof(uint64_t)] =
				(struct descriptor_target){entry.symbol.st_value +
								   (uint64_t)entry.addend,
							   index_in(file, section)};
		}
	}
}

struct dwfind_error *descriptors_read(const struct elf_file *file, const struct elf_file *code,
				      struct descriptors *descriptors)
{
	if (file->header.e_machine != EM_PPC64)
		return NULL;
	const struct elf_section *own = elf_file_section(file, ".opd");
	const struct elf_section *stored = elf_file_section(code, ".opd");
	if (!own || !stored)
		return NULL;
	bool is_object = file->header.e_type == ET_REL;
	descriptors->section = index_in(file, own);
	descriptors->start = is_object ? 0 : own->header.sh_addr;
	struct cursor words = elf_file_cursor(code, stored->stored);
	while (cursor_left(&words) >= sizeof(uint64_t)) {
		uint64_t word = cursor_u64(&words);
		uint16_t section = is_object ? 0 : index_in(file, code_section_at(file, word));
		TRY(VECTOR_PUSH(&descriptors->targets, (struct descriptor_target){word, section}));
	}
	if (is_object)
		relocate(file, code, stored, descriptors);
	return NULL;
}

const struct descriptor_target *descriptor_target(const struct descriptors *descriptors,
						  uint64_t value)
{
	uint64_t index = (value - descriptors->start) / sizeof(uint64_t);
	if (index >= descriptors->targets.count || descriptors->targets.items[index].section == 0)
		return NULL;
	return &descriptors->targets.items[index];
}
