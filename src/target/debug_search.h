/* Finding the file that holds an image's DWARF, and proving that it belongs. */
#ifndef TARGET_DEBUG_SEARCH_H
#define TARGET_DEBUG_SEARCH_H

#include "target/image_private.h"

/* The image's own file if that has DWARF. The image owns it. Fails with MISSING_FILE. */
MUST_USE struct dwfind_error *image_dwarf_file(struct image *image, struct elf_file **file);

#endif
