/*
 * One ELF file, with the debug file that belongs to it.
 *
 * Every address inside the library is a link address: the one that the image's DWARF and symbols
 * use. A module has none of its own, so its sections are laid out apart, well away from 0.
 */
#ifndef TARGET_IMAGE_H
#define TARGET_IMAGE_H

#include "arch/arch.h"
#include "base/context.h"
#include "base/cursor.h"

#include <gelf.h>

struct image;

enum {
	PERF_BUILD_ID_SIZE = 20,
};

enum image_kind {
	IMAGE_PROGRAM, /* Also a library. */
	IMAGE_KERNEL,
	IMAGE_MODULE, /* Any relocatable file. */
};

/* An allocated section. */
struct section {
	const char *name;
	uint64_t address;
	uint64_t size;
	bool is_code;
};

MUST_USE struct dwfind_error *image_open(struct dwfind_context *context, const char *path,
					 struct image **image);
/*
 * The file that a core or a recording knows as `path`: under the sysroot, or else in perf's
 * build-ID cache. Unless `build_id` is empty, a file from another build fails with MISSING_FILE.
 */
MUST_USE struct dwfind_error *image_open_recorded(struct dwfind_context *context, const char *path,
						  struct bytes build_id, struct image **image);
/* An ELF file that exists only in memory, such as the vDSO. The bytes are copied. */
MUST_USE struct dwfind_error *image_open_memory(struct dwfind_context *context, const char *name,
						struct bytes bytes, struct image **image);
/* A kernel of which there is only a copy of /proc/kallsyms. `text` is cut up. */
MUST_USE struct dwfind_error *image_open_kallsyms(struct dwfind_context *context, char *text,
						  struct image **image);
void image_close(struct image *image);

struct dwfind_context *image_context(const struct image *image);
enum image_kind image_kind(const struct image *image);
/* For messages and results. */
const char *image_path(const struct image *image);
/* The absolute path by which the kernel reaches the file. Under a sysroot, that machine's kernel.
 */
const char *image_probe_path(const struct image *image);
/* Without its folder, and also where only a link in /proc still leads to the file. */
const char *image_file_name(const struct image *image);
/* The sysroot or the root of its process, as target/root.h takes it. */
const char *image_root(const struct image *image);
const char *image_module_name(const struct image *image);
/* The value after a `key` such as "vermagic=" in a module's .modinfo, or NULL. */
const char *image_module_info(const struct image *image, const char *key);
/* The kernel release that a module was built for; "" where it does not say, NULL without memory. */
const char *image_module_release(const struct image *image, struct arena *arena);
/* The file of the kernel that the caller gave with a module, or NULL. */
const char *image_kernel_path(const struct image *image);
/* The open kernel through which a module was found, or NULL. */
struct image *image_kernel(const struct image *image);
/* Whether it is made of the running kernel's list of symbols, and so has no code. */
bool image_is_stand_in(const struct image *image);
/* A relocatable file that was not linked as a kernel module. */
bool image_is_plain_object(const struct image *image);
/* NULL for a machine that has no descriptor. */
const struct arch *image_arch(const struct image *image);
bool image_is_big_endian(const struct image *image);
uint8_t image_address_size(const struct image *image);
const GElf_Ehdr *image_header(const struct image *image);
/* In a module, each section header has the address that the section was given. */
Elf *image_elf(const struct image *image);
/* Its sections then stand for whole segments. */
bool image_lacks_section_headers(const struct image *image);
/* Its first program header of a type. It is zeroed where there is none. */
GElf_Phdr image_segment(const struct image *image, GElf_Word type);
/* A program, not a library. False also for a PIE whose linker did not mark it. */
bool image_is_executable(const struct image *image);
struct bytes image_build_id(const struct image *image);
/* Allows for perf, which cuts or pads the build IDs that it records to one length. */
bool is_same_build(struct bytes wanted, struct bytes actual);

/* The bytes of any section, also one that is not loaded. Empty where there is none. */
struct bytes image_stored_section(const struct image *image, const char *name);

/* These are quick, and safe on any thread. */
const struct section *image_section_at(const struct image *image, uint64_t address);
const struct section *image_section_named(const struct image *image, const char *name);
bool image_is_code(const struct image *image, uint64_t address);
/* From `address` to the end of its section. Empty where the file lacks the bytes. */
struct bytes image_bytes_at(const struct image *image, uint64_t address);

/* Something that a higher layer works out once for an image, and that is freed with it. */
struct image_extra {
	struct dwfind_error *(*create)(struct image *image, void **value);
	void (*destroy)(void *value);
};

/*
 * Creates the value on first use; a failure is remembered, and given again. Safe on any thread,
 * and from inside another `create`. Values are destroyed newest first.
 */
MUST_USE struct dwfind_error *image_extra(struct image *image, const struct image_extra *kind,
					  void **value);

#endif
