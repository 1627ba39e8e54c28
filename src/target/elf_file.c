#include "target/elf_file.h"

#include "base/parallel.h"
#include "base/text.h"
#include "target/compact_relocations.h"
#include "target/files.h"
#include "target/inflate.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
	FORGET_CHUNK = 32 << 20,
};

static struct dwfind_error *unreadable(const struct elf_file *file, const char *cause)
{
	return error_new(DWFIND_ERROR_UNREADABLE, "%s %s", file->path, cause);
}

static struct dwfind_error *damaged(const struct elf_file *file, const char *part)
{
	return error_new(DWFIND_ERROR_UNREADABLE, "%s is damaged: cannot read its %s (%s)",
			 file->path, part, elf_errmsg(-1));
}

static struct dwfind_error *not_elf(const struct elf_file *file)
{
	static const struct {
		size_t offset;
		const char *magic;
		const char *cause;
	} known[] = {
		{0, ELFMAG, "is truncated or damaged: its ELF header is not valid"},
		{0, "#!", "is a script, not an ELF file; name its interpreter instead"},
		{0, "!<arch>\n",
		 "is an archive, not an ELF file; name a program that links it, or one of its "
		 "members"},
		{0x202, "HdrS",
		 "is a boot image, not an ELF file; name the vmlinux that it was made from"},
	};
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		struct bytes magic = {(const uint8_t *)known[i].magic, strlen(known[i].magic)};
		if (bytes_equal(bytes_part(file->bytes, known[i].offset, magic.size), magic))
			return unreadable(file, known[i].cause);
	}
	return unreadable(file, "is not an ELF file");
}

/* libelf takes a file that has lost its end for one that never had sections. */
static struct dwfind_error *check_length(const struct elf_file *file)
{
	const GElf_Ehdr *header = &file->header;
	uint64_t size = (uint64_t)(header->e_shnum ?: 1) * header->e_shentsize;
	if (header->e_shoff == 0 || bytes_part(file->bytes, header->e_shoff, size).data)
		return NULL;
	return error_new(
		DWFIND_ERROR_UNREADABLE,
		"%s is truncated: its section headers lie past its %zu bytes; get a whole copy",
		file->path, file->bytes.size);
}

static struct dwfind_error *read_sections(struct elf_file *file)
{
	size_t count, names;
	if (elf_getshdrnum(file->elf, &count) != 0 || elf_getshdrstrndx(file->elf, &names) != 0)
		return damaged(file, "section headers");
	TRY(VECTOR_RESERVE(&file->sections, count));
	for (size_t index = 0; index < count; index++) {
		struct elf_section section = {.handle = elf_getscn(file->elf, index)};
		if (!gelf_getshdr(section.handle, &section.header))
			return damaged(file, "section headers");
		section.name = elf_strptr(file->elf, names, section.header.sh_name) ?: "";
		if (section.header.sh_type != SHT_NOBITS)
			section.stored = bytes_part(file->bytes, section.header.sh_offset,
						    section.header.sh_size);
		TRY(VECTOR_PUSH(&file->sections, section));
	}
	return NULL;
}

static struct dwfind_error *read_segments(struct elf_file *file)
{
	size_t count;
	if (elf_getphdrnum(file->elf, &count) != 0)
		return damaged(file, "program headers");
	for (size_t index = 0; index < count; index++) {
		GElf_Phdr segment;
		if (!gelf_getphdr(file->elf, (int)index, &segment))
			return damaged(file, "program headers");
		if (segment.p_type == PT_LOAD)
			TRY(VECTOR_PUSH(&file->segments, segment));
	}
	return NULL;
}

static struct dwfind_error *read_headers(struct elf_file *file)
{
	if (!gelf_getehdr(file->elf, &file->header))
		return not_elf(file);
	TRY(check_length(file));
	TRY(read_sections(file));
	TRY(read_segments(file));
	const void *id;
	ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
	if (id_size > 0)
		file->build_id = (struct bytes){id, (size_t)id_size};
	return NULL;
}

static void set_version(void)
{
	elf_version(EV_CURRENT);
}

void start_libelf(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, set_version);
}

static struct dwfind_error *new_file(const char *path, struct elf_file **file)
{
	start_libelf();
	TRY_ALLOC(*file = calloc(1, sizeof(**file)));
	(*file)->fd = -1;
	TRY_ALLOC((*file)->path = arena_strdup(&(*file)->arena, path));
	return NULL;
}

static struct dwfind_error *check_file_type(const struct elf_file *file, const struct stat *status)
{
	if (S_ISDIR(status->st_mode))
		return unreadable(file, "is a folder, not an ELF file");
	if (S_ISFIFO(status->st_mode))
		return unreadable(file,
				  "is a pipe, not an ELF file; save its content to a file first");
	if (!S_ISREG(status->st_mode))
		return unreadable(file, "is a device or a socket, not an ELF file");
	return status->st_size == 0 ? unreadable(file, "is empty") : NULL;
}

static struct dwfind_error *map_file(struct elf_file *file)
{
	/* Merely opening a device can have effects, so look first. */
	struct stat status;
	if (stat(file->path, &status) == 0)
		TRY(check_file_type(file, &status));
	file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (file->fd < 0 || fstat(file->fd, &status) != 0)
		return error_new(DWFIND_ERROR_UNREADABLE, "cannot open %s: %m", file->path);
	file->device = status.st_dev;
	file->inode = status.st_ino;
	clock_gettime(CLOCK_REALTIME, &file->opened);
	file->modified = status.st_mtim;
	file->changed = status.st_ctim;
	file->elf = TRY_ELFUTILS(elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL));
	if (!file->elf)
		return error_new(DWFIND_ERROR_UNREADABLE, "%s is truncated or damaged: %s",
				 file->path, elf_errmsg(-1));
	file->bytes.data = (const uint8_t *)TRY_ELFUTILS(elf_rawfile(file->elf, &file->bytes.size));
	if (!file->bytes.data)
		return error_new(DWFIND_ERROR_UNREADABLE, "cannot read %s: %s", file->path,
				 elf_errmsg(-1));
	return NULL;
}

static struct dwfind_error *adopt(const char *name, void *buffer, size_t size,
				  struct elf_file **opened)
{
	AUTO_FREE void *owned = buffer;
	AUTO_ELF_FILE struct elf_file *file = NULL;
	TRY(new_file(name, &file));
	file->buffer = TAKE(owned);
	file->bytes = (struct bytes){file->buffer, size};
	file->elf = TRY_ELFUTILS(elf_memory(file->buffer, size));
	TRY(read_headers(file));
	*opened = TAKE(file);
	return NULL;
}

static struct dwfind_error *open_expanded(const struct elf_file *file, struct elf_file **opened)
{
	void *buffer;
	size_t size;
	TRY(expand_compact_relocations(file, &buffer, &size));
	return adopt(file->path, buffer, size, opened);
}

struct dwfind_error *elf_file_open(const char *path, struct elf_file **opened)
{
	AUTO_ELF_FILE struct elf_file *file = NULL;
	TRY(new_file(path, &file));
	TRY(map_file(file));
	if (is_compressed_file(file->bytes)) {
		void *buffer;
		size_t size;
		TRY(error_prefix(inflate_file(file->bytes, &buffer, &size), "%s", path));
		return elf_file_adopt(path, buffer, size, opened);
	}
	TRY(read_headers(file));
	if (has_compact_relocations(file))
		return open_expanded(file, opened);
	elf_file_drop_descriptor(file);
	*opened = TAKE(file);
	return NULL;
}

struct dwfind_error *elf_file_reopen(const struct elf_file *original, struct elf_file **opened)
{
	AUTO_ELF_FILE struct elf_file *file = NULL;
	TRY(new_file(original->path, &file));
	TRY(map_file(file));
	if (file->device != original->device || file->inode != original->inode)
		return unreadable(file, "has been replaced");
	TRY(read_headers(file));
	*opened = TAKE(file);
	return NULL;
}

void elf_file_drop_descriptor(struct elf_file *file)
{
	if (elf_cntl(file->elf, ELF_C_FDDONE) == 0)
		close_pointee(&file->fd);
}

struct dwfind_error *elf_file_adopt(const char *name, void *buffer, size_t size,
				    struct elf_file **opened)
{
	AUTO_ELF_FILE struct elf_file *file = NULL;
	TRY(adopt(name, buffer, size, &file));
	if (has_compact_relocations(file))
		return open_expanded(file, opened);
	*opened = TAKE(file);
	return NULL;
}

static struct dwfind_error *forget_chunk(void *data, size_t index)
{
	const struct elf_file *file = data;
	madvise((void *)(file->bytes.data + index * FORGET_CHUNK), FORGET_CHUNK, MADV_DONTNEED);
	return NULL;
}

/* Unmapping the pages of a kernel's debuginfo on one core would take a fifth of a lookup. */
void elf_file_forget_pages(struct elf_file *file, unsigned jobs)
{
	if (file && !file->buffer)
		dwfind_error_free(
			parallel_for(jobs, file->bytes.size / FORGET_CHUNK, forget_chunk, file));
}

void elf_file_release(struct elf_file **owner)
{
	struct elf_file *file = TAKE(*owner);
	if (!file)
		return;
	elf_end(file->elf);
	close_pointee(&file->fd);
	free(file->buffer);
	vector_release(&file->sections);
	vector_release(&file->segments);
	arena_release(&file->arena);
	free(file);
}

struct elf_section *elf_file_section(const struct elf_file *file, const char *name)
{
	VECTOR_FOREACH(section, &file->sections) {
		if (strcmp(section->name, name) == 0)
			return section;
	}
	return NULL;
}

struct elf_section *elf_file_section_of_type(const struct elf_file *file, GElf_Word type)
{
	VECTOR_FOREACH(section, &file->sections) {
		if (section->header.sh_type == type)
			return section;
	}
	return NULL;
}

const struct elf_section *elf_file_section_at(const struct elf_file *file, uint64_t address)
{
	VECTOR_FOREACH(section, &file->sections) {
		if ((section->header.sh_flags & SHF_ALLOC) &&
		    address - section->header.sh_addr < section->header.sh_size)
			return section;
	}
	return NULL;
}

GElf_Phdr elf_file_segment(const struct elf_file *file, GElf_Word type)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == type)
			return segment;
	}
	return (GElf_Phdr){0};
}

struct bytes elf_file_linked_bytes(const struct elf_file *file, const struct elf_section *section)
{
	GElf_Word link = section->header.sh_link;
	return link < file->sections.count ? file->sections.items[link].stored : (struct bytes){0};
}

const char *debug_section_suffix(const char *name)
{
	bool is_debug = starts_with(name, ".debug_") || starts_with(name, ".zdebug_");
	return is_debug ? strchr(name, '_') + 1 : NULL;
}

bool is_debug_section_for(const char *suffix, const char *name)
{
	if (!suffix || !starts_with(suffix, name))
		return false;
	suffix += strlen(name);
	return *suffix == '\0' || strcmp(suffix, ".dwo") == 0;
}

bool elf_file_has_debug_section(const struct elf_file *file, const char *suffix)
{
	VECTOR_FOREACH(section, &file->sections) {
		if (section->header.sh_type != SHT_NOBITS && section->header.sh_size > 0 &&
		    compare_strings(debug_section_suffix(section->name), suffix) == 0)
			return true;
	}
	return false;
}
