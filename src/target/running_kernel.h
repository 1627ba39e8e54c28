/* What the running kernel tells about itself. */
#ifndef TARGET_RUNNING_KERNEL_H
#define TARGET_RUNNING_KERNEL_H

#include "target/elf_file.h"
#include "target/image.h"

/* NULL without memory. */
const char *running_kernel_release(struct arena *arena);
/* Of a loaded module, or with NULL of the kernel. Empty where it is not told. */
MUST_USE struct dwfind_error *running_build_id(struct arena *arena, const char *module,
					       struct bytes *id);
/* Where _stext is now. Fails with REFUSED where addresses are hidden from the caller. */
MUST_USE struct dwfind_error *running_text_address(uint64_t *address);
/* An ELF file with the symbols of /proc/kallsyms, at their present addresses, and nothing else. */
MUST_USE struct dwfind_error *running_kernel_symbols(struct elf_file **file);
/* The same from a copy of that list, which is cut up. */
MUST_USE struct dwfind_error *kallsyms_to_file(const char *name, char *text,
					       struct elf_file **file);
/*
 * NAME or NAME+0xN for an address in the kernel or in a module, or NULL. The list is read once, and
 * stays with `keeper`. For one thread at a time.
 */
MUST_USE struct dwfind_error *running_kernel_name(struct image *keeper, uint64_t address,
						  struct arena *arena, const char **name);

#endif
