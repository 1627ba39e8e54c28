/*
 * A file's debug sections, inflated on demand behind libelf's back.
 *
 * Each compressed section is given its final address and size at once, and libelf is told that it
 * is plain. The bytes arrive when its group is loaded, so libdw handles never need reopening.
 *
 * No documented call does this. elf_compress() has no cache, and with an image from elf_memory()
 * libdw finds no .dwo beside the file. test_libdw_liberties.py pins what this relies on.
 */
#ifndef TARGET_DEBUG_SECTIONS_H
#define TARGET_DEBUG_SECTIONS_H

#include "target/debug_file.h"
#include "target/elf_file.h"
#include "target/inflate.h"

struct packed_section {
	const struct elf_file *file;
	const char *name;
	enum debug_sections group;
	enum compression compression;
	struct bytes stream;
	void *memory; /* A mapping of its own. */
	size_t size;
	bool is_loaded;
};

typedef VECTOR(struct packed_section) packed_list;

/* Appends the compressed sections of `file`. After it, reading debug sections changes nothing. */
MUST_USE struct dwfind_error *debug_sections_prepare(struct elf_file *file, packed_list *packed);
/* Gives a second handle of a file the very sections that the first has. */
MUST_USE struct dwfind_error *debug_sections_share(const struct elf_file *prepared,
						   struct elf_file *twin);
MUST_USE struct dwfind_error *debug_sections_load(struct dwfind_context *context,
						  packed_list *packed, enum debug_sections groups);
void debug_sections_release(packed_list *packed);

#endif
