/* The ELF files that hold an image's DWARF: found, verified, inflated and relocated. */
#ifndef TARGET_DEBUG_FILE_H
#define TARGET_DEBUG_FILE_H

#include "target/elf_file.h"
#include "target/image.h"

/* Sections are inflated by group, when a query first needs the group. */
enum debug_sections {
	DEBUG_FUNCTIONS = 1 << 0, /* Units, strings, addresses, ranges and lines. */
	DEBUG_LOCATIONS = 1 << 1, /* Location lists. */
	DEBUG_FRAMES = 1 << 2,	  /* .debug_frame */
	DEBUG_ARANGES = 1 << 3,
};

/*
 * dwarf_begin_elf() on either handle has nothing left to inflate or relocate, and elf_getdata()
 * gives the same bytes as libdw sees. A group loaded later reaches handles that are already open.
 */
struct debug_file {
	const char *path;
	Elf *elf;
	uint64_t shift; /* Add it to the file's addresses. It is 0 unless the image is prelinked. */
	const struct elf_file *stored; /* What `elf` is of. */
	const char *alt_path;	       /* The dwz file; NULL where none is named. */
	Elf *alt_elf;
	const struct elf_file *alt_stored;
	/* Why a dwz file that is named is not in `alt_elf`; else NULL. */
	const struct dwfind_error *alt_error;
};

/*
 * Fails with MISSING_FILE, naming the paths tried and the package to install. The image owns the
 * result. Safe on any thread.
 */
MUST_USE struct dwfind_error *image_debug_file(struct image *image, enum debug_sections needed,
					       const struct debug_file **file);

/* The bytes of ".debug_NAME", ".zdebug_NAME" or ".debug_NAME.dwo"; empty where there are none. */
struct bytes debug_section(Elf *elf, const char *name);

/* Asks debuginfod for a source file. Gives a local path to free, or NULL. */
char *image_fetch_source(struct image *image, const char *recorded_path);

#endif
