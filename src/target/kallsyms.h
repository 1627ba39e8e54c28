/* The kernel's list of symbols, as ELF files that have those symbols and nothing else. */
#ifndef TARGET_KALLSYMS_H
#define TARGET_KALLSYMS_H

#include "target/elf_file.h"

struct listed_symbol {
	uint64_t address; /* 0 where it is hidden. */
	unsigned char letter;
	const char *name;
	const char *module; /* NULL for the kernel's own. */
};

struct loaded_section {
	const char *name;
	uint64_t address;
};

typedef VECTOR(struct loaded_section) loaded_section_list;

/* Cuts the next symbol off `*text`. False at the end. */
bool kallsyms_next(char **text, struct listed_symbol *symbol);
bool listed_symbol_is_function(const struct listed_symbol *symbol);

/* The kernel's own symbols, at the addresses that they have in `text`, which is cut up. */
MUST_USE struct dwfind_error *kallsyms_to_file(const char *name, char *text,
					       struct elf_file **file);
/* A module's functions, as offsets in `sections`, which are by address. */
MUST_USE struct dwfind_error *kallsyms_to_module(const char *name, char *text, const char *module,
						 const loaded_section_list *sections,
						 struct elf_file **file);

#endif
