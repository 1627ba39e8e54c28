/* LLVM's CREL sections, which libelf and libdwfl do not know and would leave unapplied. */
#ifndef TARGET_COMPACT_RELOCATIONS_H
#define TARGET_COMPACT_RELOCATIONS_H

#include "target/elf_file.h"

bool has_compact_relocations(const struct elf_file *file);
/* A copy of the file, for the caller to free, with ordinary relocations in their place. */
MUST_USE struct dwfind_error *expand_compact_relocations(const struct elf_file *file, void **copy,
							 size_t *size);

#endif
