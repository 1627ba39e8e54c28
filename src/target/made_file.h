/* ELF files that are made up in memory, in this machine's class and byte order. */
#ifndef TARGET_MADE_FILE_H
#define TARGET_MADE_FILE_H

#include "target/elf_file.h"

struct made_section {
	const char *name;
	GElf_Word type;
	GElf_Word flags;
	GElf_Word link; /* Sections are numbered from 1. */
	uint64_t address;
	struct bytes content; /* With SHT_NOBITS, only a size. */
};

/* Everything is copied. */
MUST_USE struct dwfind_error *make_elf_file(const char *name, uint16_t machine,
					    const struct made_section *sections, size_t count,
					    struct elf_file **file);
/* The same, with an ET_* other than ET_EXEC. */
MUST_USE struct dwfind_error *make_elf_file_of_type(const char *name, uint16_t type,
						    uint16_t machine,
						    const struct made_section *sections,
						    size_t count, struct elf_file **file);

#endif
