/* The sections by which one file names another that has its debuginfo. */
#ifndef TARGET_DEBUG_LINKS_H
#define TARGET_DEBUG_LINKS_H

#include "target/elf_file.h"

/* The name in .gnu_debuglink, or NULL. */
const char *debug_link(const struct elf_file *file, uint32_t *crc);
/* The path in .gnu_debugaltlink or .debug_sup, or NULL. */
const char *dwz_link(const struct elf_file *file, struct bytes *id);
/* What a DWARF 5 supplementary file has in place of a build ID. Empty for any other file. */
struct bytes supplementary_id(const struct elf_file *file);

#endif
