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
bool running_kernel_has_module(const char *module);
/* How far it lies from where it was linked. Fails with REFUSED where addresses are hidden. */
MUST_USE struct dwfind_error *running_kaslr_offset(struct image *kernel, uint64_t *offset);
/* An ELF file with the symbols of /proc/kallsyms, at their present addresses, and nothing else. */
MUST_USE struct dwfind_error *running_kernel_symbols(struct dwfind_context *context,
						     struct elf_file **file);
/* The same for a loaded module, whose addresses are offsets in its sections. */
MUST_USE struct dwfind_error *running_module_symbols(struct dwfind_context *context,
						     const char *module, struct elf_file **file);
/* Whether the image is the running kernel's, or that of one of its loaded modules. */
MUST_USE struct dwfind_error *image_is_running(const struct image *image, bool *is_running);

struct module_place {
	const char *module; /* NULL where none is there, or addresses are hidden from the caller. */
	const char
		*section; /* The last that starts before the address, and may also end before it. */
	uint64_t offset;
};

/* Where a run-time address lies in the loaded modules. */
MUST_USE struct dwfind_error *running_module_place(uint64_t address, struct arena *arena,
						   struct module_place *place);

typedef VECTOR(const char *) module_names;
typedef bool function_test(const void *data, const char *symbol);
/* Appends each loaded module that has a function whose symbol passes. It takes no privilege. */
MUST_USE struct dwfind_error *running_modules_with(struct dwfind_context *context,
						   function_test *test, const void *data,
						   struct arena *arena, module_names *found);
/*
 * NAME or NAME+0xN for an address in the kernel or in a module, or NULL. The list is read once, and
 * stays with `keeper`. For one thread at a time.
 */
MUST_USE struct dwfind_error *running_kernel_name(struct image *keeper, uint64_t address,
						  struct arena *arena, const char **name);

#endif
