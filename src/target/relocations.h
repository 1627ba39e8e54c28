/* The relocations of a file, with or without addends. */
#ifndef TARGET_RELOCATIONS_H
#define TARGET_RELOCATIONS_H

#include "target/elf_file.h"
#include "target/image.h"

struct relocation_table {
	const char *name;
	const struct elf_section
		*patched; /* The section that it applies to, or the null section. */
	bool has_addends; /* Else each field that is patched holds its own. */

	const struct elf_file *file;
	Elf_Data *entries;
	Elf_Data *symbols;
	struct bytes symbol_names;
	size_t next_section;
	int next_entry;
};

struct relocation {
	uint64_t offset; /* In a module, within the patched section; else a link address. */
	int index;	 /* In its table. */
	uint32_t type;
	int64_t addend; /* 0 in a table without addends. */
	GElf_Sym symbol;
	const char *symbol_name;		  /* "" for none. */
	const struct elf_section *symbol_section; /* NULL for an index that names none. */
};

/* Moves to the image's next table. Start with a zeroed `table`. */
bool next_relocation_table(const struct image *image, struct relocation_table *table);
/* The same for any file, such as a debug file. */
bool next_relocation_table_in(const struct elf_file *file, struct relocation_table *table);

/* Passes over entries whose symbol cannot be read. */
bool next_relocation(struct relocation_table *table, struct relocation *relocation);

/* Makes an entry of a table with addends void, so that nothing applies it later. */
void cancel_relocation(struct relocation_table *table, const struct relocation *relocation);

/* In a module, the link address of the symbol plus the addend. The symbol must have a section. */
static inline uint64_t relocation_target(const struct relocation *relocation)
{
	return relocation->symbol_section->header.sh_addr + relocation->symbol.st_value +
	       (uint64_t)relocation->addend;
}

#endif
