/* Finding the files that hold an image's debuginfo. */
#ifndef TARGET_DEBUG_SEARCH_H
#define TARGET_DEBUG_SEARCH_H

#include "target/image_private.h"

/* The image's own file if that has DWARF. The image owns it. Fails with MISSING_FILE. */
MUST_USE struct dwfind_error *image_dwarf_file(struct image *image, struct elf_file **file);
/* The debug file if there is one, with DWARF or without; else the image's own file. */
MUST_USE struct dwfind_error *image_fullest_file(struct image *image, struct elf_file **file);

/* Sets `recorded_path` even on failure. Both results are NULL where `user` names no dwz file. */
MUST_USE struct dwfind_error *find_dwz_file(const struct image *image, const struct elf_file *user,
					    const char **recorded_path, struct elf_file **dwz);

#endif
