#include "target/debug_sections.h"

#include "base/parallel.h"
#include "base/text.h"
#include "target/cache.h"

#include <inttypes.h>
#include <sys/mman.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

enum {
	/* Real debuginfo shrinks about tenfold. Only small sections may shrink without limit. */
	MAX_RATIO = 1000,
	SMALL_SECTION_SIZE = 64 << 20,
	/* With less than this to inflate, starting threads takes longer than the work. */
	MIN_PARALLEL_SIZE = 256 << 10,
};

struct load {
	struct dwfind_context *context;
	VECTOR(struct packed_section *) sections;
};

/* 0 for a section that no query reads. */
static enum debug_sections group_of(const char *suffix)
{
	static const struct {
		const char *suffix;
		enum debug_sections group;
	} groups[] = {
		{"info", DEBUG_FUNCTIONS},	  {"types", DEBUG_FUNCTIONS},
		{"abbrev", DEBUG_FUNCTIONS},	  {"str", DEBUG_FUNCTIONS},
		{"str_offsets", DEBUG_FUNCTIONS}, {"line", DEBUG_FUNCTIONS},
		{"line_str", DEBUG_FUNCTIONS},	  {"addr", DEBUG_FUNCTIONS},
		{"ranges", DEBUG_FUNCTIONS},	  {"rnglists", DEBUG_FUNCTIONS},
		{"loc", DEBUG_LOCATIONS},	  {"loclists", DEBUG_LOCATIONS},
		{"frame", DEBUG_FRAMES},	  {"aranges", DEBUG_ARANGES},
	};
	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		if (is_debug_section_for(suffix, groups[i].suffix))
			return groups[i].group;
	}
	return 0;
}

static struct dwfind_error *damaged(const struct elf_file *file, const char *section,
				    const char *cause)
{
	return error_new(DWFIND_ERROR_UNREADABLE, "%s is damaged: its section %s %s", file->path,
			 section, cause);
}

static bool has_gnu_header(const struct elf_section *section)
{
	const struct bytes magic = {(const uint8_t *)"ZLIB", strlen("ZLIB")};
	return starts_with(section->name, ".zdebug_") &&
	       bytes_equal(bytes_part(section->stored, 0, magic.size), magic);
}

static struct dwfind_error *read_header(const struct elf_section *section,
					struct packed_section *packed)
{
	struct cursor cursor = elf_file_cursor(packed->file, section->stored);
	uint64_t size, type = ELFCOMPRESS_ZLIB;
	if (section->header.sh_flags & SHF_COMPRESSED) {
		uint8_t word = elf_file_address_size(packed->file);
		type = cursor_u32(&cursor);
		cursor_take(&cursor, word - sizeof(Elf32_Word));
		size = cursor_uint(&cursor, word);
		cursor_take(&cursor, word);
	} else {
		cursor.big_endian = true;
		cursor_take(&cursor, strlen("ZLIB"));
		size = cursor_u64(&cursor);
	}
	if (cursor.failed || (type != ELFCOMPRESS_ZLIB && type != ELFCOMPRESS_ZSTD))
		return damaged(packed->file, section->name, "is compressed in an unknown way");
	packed->compression = type == ELFCOMPRESS_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_ZLIB;
	packed->stream = cursor_rest(&cursor);
	packed->size = size;
	if (size != packed->size || size > MAX_INFLATED_SIZE ||
	    (size > SMALL_SECTION_SIZE && size / MAX_RATIO > packed->stream.size))
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "%s: its section %s would inflate from %zu to %" PRIu64
				 " bytes, which is past the limit",
				 packed->file->path, section->name, packed->stream.size, size);
	return NULL;
}

/* libdw reads the converted descriptor before 0.189 and the raw one since, so set both. */
static bool repoint(const struct elf_section *section, void *memory, size_t size)
{
	GElf_Shdr header = section->header;
	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	header.sh_addralign = 1;
	if (!gelf_update_shdr(section->handle, &header))
		return false;
	Elf_Data *raw = elf_rawdata(section->handle, NULL);
	Elf_Data *converted = elf_getdata(section->handle, NULL);
	header.sh_size = size;
	if (!raw || !converted || !gelf_update_shdr(section->handle, &header))
		return false;
	raw->d_buf = converted->d_buf = memory;
	raw->d_size = converted->d_size = size;
	return true;
}

/* With no `address`, the kernel picks one. Pages cost nothing until they are written. */
static void *map_blank(void *address, size_t size)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
	void *memory = mmap(address, size, PROT_READ | PROT_WRITE, flags, -1, 0);
	return memory == MAP_FAILED ? NULL : memory;
}

static struct dwfind_error *prepare_packed(const struct elf_file *file,
					   const struct elf_section *section, packed_list *list)
{
	struct packed_section packed = {.file = file,
					.name = section->name,
					.group = group_of(debug_section_suffix(section->name))};
	if (packed.group)
		TRY(read_header(section, &packed));
	if (packed.size > 0) {
		TRY(VECTOR_RESERVE(list, 1));
		TRY_ALLOC(packed.memory = map_blank(NULL, packed.size));
		list->items[list->count++] = packed;
	}
	return repoint(section, packed.memory, packed.size)
		       ? NULL
		       : damaged(file, section->name, "cannot be read");
}

struct dwfind_error *debug_sections_prepare(struct elf_file *file, packed_list *packed)
{
	VECTOR_FOREACH(section, &file->sections) {
		if (!debug_section_suffix(section->name) || section->header.sh_type == SHT_NOBITS ||
		    section->header.sh_size == 0)
			continue;
		if (!section->stored.data)
			return damaged(file, section->name, "lies past the end of the file");
		if ((section->header.sh_flags & SHF_COMPRESSED) || has_gnu_header(section))
			TRY(prepare_packed(file, section, packed));
		else if (!elf_rawdata(section->handle, NULL) || !elf_getdata(section->handle, NULL))
			return damaged(file, section->name, "cannot be read");
	}
	uint64_t total = 0;
	VECTOR_FOREACH(section, packed)
		total += section->size;
	if (total > MAX_INFLATED_SIZE)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "the debuginfo of %s would inflate past the limit", file->path);
	return NULL;
}

struct dwfind_error *debug_sections_share(const struct elf_file *prepared, struct elf_file *twin)
{
	VECTOR_FOREACH(section, &twin->sections) {
		if (!debug_section_suffix(section->name) || section->header.sh_type == SHT_NOBITS ||
		    section->header.sh_size == 0)
			continue;
		Elf_Scn *original = elf_getscn(prepared->elf, elf_ndxscn(section->handle));
		const Elf_Data *data = elf_getdata(original, NULL);
		if (!data || !repoint(section, data->d_buf, data->d_size))
			return damaged(twin, section->name, "cannot be read");
	}
	return NULL;
}

static struct dwfind_error *inflate_section(const struct packed_section *section)
{
	/* A cache entry that failed its check may still be mapped here. */
	TRY_ALLOC(map_blank(section->memory, section->size));
	madvise(section->memory, section->size, MADV_HUGEPAGE);
	return error_prefix(inflate_exactly(section->compression, section->stream, section->memory,
					    section->size),
			    "cannot inflate %s of %s", section->name, section->file->path);
}

static struct dwfind_error *load_section(void *data, size_t index)
{
	const struct load *load = data;
	struct packed_section *section = load->sections.items[index];
	AUTO_CACHE_ENTRY struct cache_entry entry =
		cache_entry_for(load->context, section->file, section->stream, section->size);
	if (!cache_entry_map(&entry, section->memory)) {
		TRY(inflate_section(section));
		cache_entry_store(&entry, section->memory);
	}
	section->is_loaded = true;
	return NULL;
}

/* The biggest goes first, since it sets the time that the whole takes. */
static int compare_sizes(const void *left, const void *right)
{
	const struct packed_section *a = *(struct packed_section *const *)left;
	const struct packed_section *b = *(struct packed_section *const *)right;
	return ORDER(b->size, a->size) ?: ORDER(a, b);
}

struct dwfind_error *debug_sections_load(struct dwfind_context *context, packed_list *packed,
					 enum debug_sections groups)
{
	struct load load = {.context = context};
	TRY(VECTOR_RESERVE(&load.sections, packed->count));
	uint64_t total = 0;
	VECTOR_FOREACH(section, packed) {
		if ((section->group & groups) && !section->is_loaded) {
			load.sections.items[load.sections.count++] = section;
			total += section->size;
		}
	}
	VECTOR_SORT(&load.sections, compare_sizes);
	struct dwfind_error *error = parallel_for(total < MIN_PARALLEL_SIZE ? 1 : context->jobs,
						  load.sections.count, load_section, &load);
	vector_release(&load.sections);
	return error;
}

void debug_sections_release(packed_list *packed)
{
	VECTOR_FOREACH(section, packed)
		munmap(section->memory, section->size);
	vector_release(packed);
}
