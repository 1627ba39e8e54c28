/* Modules and other relocatable files, whose sections have no addresses until we give them some. */
#ifndef TARGET_RELOCATABLE_H
#define TARGET_RELOCATABLE_H

#include "target/elf_file.h"

MUST_USE struct dwfind_error *relocatable_lay_out(struct elf_file *file);
/* Gives the sections of a debug file the addresses that they have in `model`. */
MUST_USE struct dwfind_error *relocatable_copy_layout(struct elf_file *file,
						      const struct elf_file *model);
/* Applies the relocations of the debug sections, which must all be inflated. Call it once. */
MUST_USE struct dwfind_error *relocatable_fix_dwarf(struct elf_file *file);

/* As the kernel spells it. NULL without memory. */
const char *module_name_from_path(const char *path, struct arena *arena);

#endif
