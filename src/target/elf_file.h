/* An ELF file, privately mapped, whose headers have been checked and read. */
#ifndef TARGET_ELF_FILE_H
#define TARGET_ELF_FILE_H

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vector.h"

#include <gelf.h>
#include <time.h>

struct elf_section {
	const char *name;
	Elf_Scn *handle;
	GElf_Shdr header;
	struct bytes stored; /* Empty where the file has none. */
};

struct elf_file {
	const char *path;
	Elf *elf;
	GElf_Ehdr header;
	struct bytes bytes;
	struct bytes build_id;
	VECTOR(struct elf_section) sections; /* By index. */
	VECTOR(GElf_Phdr) segments;
	bool has_made_sections; /* See segment_sections.h. */
	uint64_t shift; /* In the debug file of a prelinked library: how far the code has moved. */
	int fd;		/* Soon closed: a process may have more libraries than we descriptors. */
	void *buffer;	/* What `bytes` points to, unless they are mapped. */
	uint64_t device;
	uint64_t inode;			   /* 0 for a file that is only in memory. */
	struct timespec modified, changed; /* As stat() gave them when it was opened. */
	struct timespec opened;
	struct arena arena;
};

#define AUTO_ELF_FILE CLEANUP(elf_file_release)

/* Call it before libelf opens anything. Safe on any thread. */
void start_libelf(void);

/* Also opens a file that is compressed as a whole. */
MUST_USE struct dwfind_error *elf_file_open(const char *path, struct elf_file **file);
/* A second handle of a mapped file, which has a descriptor until that is dropped. */
MUST_USE struct dwfind_error *elf_file_reopen(const struct elf_file *original,
					      struct elf_file **file);
void elf_file_drop_descriptor(struct elf_file *file);
/* Takes `buffer` over, even on failure. */
MUST_USE struct dwfind_error *elf_file_adopt(const char *name, void *buffer, size_t size,
					     struct elf_file **file);
void elf_file_release(struct elf_file **owner);
/* Drops a big mapped file's pages on several cores. It must not be read afterwards. */
void elf_file_forget_pages(struct elf_file *file, unsigned jobs);

struct elf_section *elf_file_section(const struct elf_file *file, const char *name);
struct elf_section *elf_file_section_of_type(const struct elf_file *file, GElf_Word type);
/* The loaded section that holds an address, or NULL. */
const struct elf_section *elf_file_section_at(const struct elf_file *file, uint64_t address);
/* The first program header of a type. It is zeroed where there is none. */
GElf_Phdr elf_file_segment(const struct elf_file *file, GElf_Word type);
/* The bytes of the section that `section` links to. */
struct bytes elf_file_linked_bytes(const struct elf_file *file, const struct elf_section *section);
/* What follows ".debug_" or ".zdebug_" in a section's name, or NULL. */
const char *debug_section_suffix(const char *name);
/* Whether that suffix, which may be NULL, is `name` or its split form. */
bool is_debug_section_for(const char *suffix, const char *name);
bool elf_file_has_debug_section(const struct elf_file *file, const char *suffix);

static inline bool elf_file_is_big_endian(const struct elf_file *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static inline uint8_t elf_file_address_size(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? sizeof(Elf64_Addr)
							    : sizeof(Elf32_Addr);
}

static inline struct cursor elf_file_cursor(const struct elf_file *file, struct bytes bytes)
{
	return cursor_over(bytes, elf_file_is_big_endian(file));
}

#endif
