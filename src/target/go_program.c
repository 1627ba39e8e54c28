/*
 * Finding Go's tables. An external linker may merge them into any section, and they do not say
 * where the code or the inlined calls are. The runtime's record of its module says all of that, so
 * the data is searched for it.
 */
#include "target/go_program.h"

#include "target/image_private.h"
#include "target/relocations.h"

/* The words of a module's record. Those after MODULE_TEXT_END move from release to release. */
enum {
	MODULE_TABLES = 0,
	MODULE_NAMES = 1, /* A slice: its address, its length and its capacity. */
	MODULE_TEXT = 22,
	MODULE_TEXT_END = 23,
	MODULE_WORDS = 64,
};

enum {
	SLICE_WORDS = 3,
	TEXT_PART_WORDS = 3, /* Its offsets of start and end, and its address. */
	MAX_TEXT_PARTS = 256,
	MAX_HEADER_SIZE = 4096,
	MAX_CANDIDATES = 16,
	/* The header has the address of the text in this word, up to Go 1.25. */
	HEADER_MAGIC_SIZE = 8,
	HEADER_TEXT = 2,
};

struct finder {
	const struct image *image;
	bool applies_relocations; /* Some linkers leave zeros in place of a PIE's pointers. */
	unsigned candidates;
	bool has_module;
	struct go_layout layout;
};

static void finder_release(struct finder *finder)
{
	vector_release(&finder->layout.text);
}

static uint64_t pointer_set_by(const struct relocation *relocation)
{
	return relocation->symbol.st_value + (uint64_t)relocation->addend;
}

/* What the file lacks reads as 0. */
static void read_words(const struct finder *finder, uint64_t address, uint64_t *words, size_t count)
{
	const struct image *image = finder->image;
	uint8_t size = image_address_size(image);
	struct cursor cursor = elf_file_cursor(image->file, image_bytes_at(image, address));
	for (size_t i = 0; i < count; i++)
		words[i] = cursor_uint(&cursor, size);
	for (struct relocation_table table = {0};
	     finder->applies_relocations && next_relocation_table(image, &table);)
		for (struct relocation entry; table.has_addends && next_relocation(&table, &entry);)
			if (entry.offset - address < count * size)
				words[(entry.offset - address) / size] = pointer_set_by(&entry);
}

/* Leaves the list empty unless `slice` is the module's list of the parts of its text. */
static struct dwfind_error *read_text_parts(struct finder *finder, const uint64_t *slice,
					    uint64_t text)
{
	uint64_t count = slice[1], words[MAX_TEXT_PARTS * TEXT_PART_WORDS] = {0};
	if (count == 0 || count > MAX_TEXT_PARTS || slice[2] != count)
		return NULL;
	read_words(finder, slice[0], words, count * TEXT_PART_WORDS);
	if (words[0] != 0 || words[2] != text)
		return NULL;
	for (const uint64_t *part = words; count-- > 0; part += TEXT_PART_WORDS) {
		uint64_t size = part[1] - part[0], address = part[2];
		if (!image_is_code(finder->image, address) || address + size < address ||
		    image_bytes_at(finder->image, address).size < size) {
			finder->layout.text.count = 0;
			break;
		}
		TRY(VECTOR_PUSH(&finder->layout.text,
				(struct go_text_part){part[0], {address, address + size}}));
	}
	return NULL;
}

/* The list of text parts vouches for itself, and the functions' data is named just before it. */
static struct dwfind_error *try_module(struct finder *finder, uint64_t address)
{
	if (finder->has_module || finder->candidates++ >= MAX_CANDIDATES)
		return NULL;
	uint64_t module[MODULE_WORDS], header[HEADER_TEXT + 1];
	read_words(finder, address, module, COUNT_OF(module));
	read_words(finder, module[MODULE_TABLES] + HEADER_MAGIC_SIZE, header, COUNT_OF(header));
	/* Go 1.26 dropped the text from the header, and put the tables' end between those two. */
	size_t data_distance = header[HEADER_TEXT] == module[MODULE_TEXT] ? 1 : 2;
	struct go_layout *layout = &finder->layout;
	for (size_t i = MODULE_TEXT_END; !finder->has_module && i + SLICE_WORDS <= MODULE_WORDS;
	     i++) {
		TRY(read_text_parts(finder, &module[i], module[MODULE_TEXT]));
		finder->has_module = layout->text.count > 0;
		layout->function_data = image_bytes_at(finder->image, module[i - data_distance]);
	}
	layout->tables = image_bytes_at(finder->image, module[MODULE_TABLES]);
	return NULL;
}

static enum go_header_kind header_at(const struct image *image, uint64_t address)
{
	return go_header_kind(image_bytes_at(image, address), image_is_big_endian(image));
}

/* A module starts with the addresses of the tables' header, and of the names that follow it. */
static struct dwfind_error *search_section(struct finder *finder, const struct elf_section *section)
{
	const struct image *image = finder->image;
	uint8_t size = image_address_size(image);
	struct cursor cursor = elf_file_cursor(image->file, section->stored);
	uint64_t address = section->header.sh_addr;
	cursor_take(&cursor, -address % size);
	address += -address % size;
	for (uint64_t tables = cursor_uint(&cursor, size), names;
	     !cursor.failed && !finder->has_module; tables = names, address += size) {
		names = cursor_uint(&cursor, size);
		if (names > tables && names - tables <= MAX_HEADER_SIZE &&
		    header_at(image, tables) == GO_HEADER_KNOWN)
			TRY(try_module(finder, address));
	}
	return NULL;
}

static struct dwfind_error *search_data(struct finder *finder)
{
	const struct elf_file *file = finder->image->file;
	/* Backwards, since it lies after the big sections that are writable only for relocation. */
	for (size_t i = file->sections.count; i-- > 0;)
		if (file->sections.items[i].header.sh_flags & SHF_WRITE)
			TRY(search_section(finder, &file->sections.items[i]));
	return NULL;
}

static struct dwfind_error *search_relocations(struct finder *finder)
{
	finder->applies_relocations = true;
	for (struct relocation_table table = {0}; next_relocation_table(finder->image, &table);)
		for (struct relocation entry;
		     table.has_addends && !finder->has_module && next_relocation(&table, &entry);)
			if (header_at(finder->image, pointer_set_by(&entry)) == GO_HEADER_KNOWN)
				TRY(try_module(finder, entry.offset));
	return NULL;
}

static bool has_go_sections(const struct image *image)
{
	return image_section_named(image, ".go.buildinfo") ||
	       image_section_named(image, ".gopclntab");
}

static struct dwfind_error *why_not_found(const struct image *image)
{
	const struct section *section = image_section_named(image, ".gopclntab");
	bool is_old = section && header_at(image, section->address) == GO_HEADER_TOO_OLD;
	return error_new(DWFIND_ERROR_UNREADABLE, "%s",
			 is_old ? "they are older than Go 1.18"
				: "they are damaged, or of an unknown release of Go");
}

static struct dwfind_error *read_tables(const struct image *image, struct go_tables **found)
{
	CLEANUP(finder_release)
	struct finder finder = {.image = image,
				.layout = {.address_size = image_address_size(image),
					   .big_endian = image_is_big_endian(image)}};
	TRY(search_data(&finder));
	if (!finder.has_module)
		TRY(search_relocations(&finder));
	if (!finder.has_module)
		return has_go_sections(image) ? why_not_found(image) : NULL;
	AUTO_FREE struct go_tables *tables = malloc(sizeof(*tables));
	TRY_ALLOC(tables);
	TRY(go_tables_read(&finder.layout, tables));
	*found = TAKE(tables);
	return NULL;
}

static struct dwfind_error *create_tables(struct image *image, void **value)
{
	struct go_tables *tables = NULL;
	if (image->kind == IMAGE_PROGRAM && !image->is_debug_only &&
	    (has_go_sections(image) || image->file->has_made_sections))
		TRY(error_prefix(read_tables(image, &tables), "cannot read Go's tables in %s",
				 image->path));
	*value = tables;
	return NULL;
}

static void destroy_tables(void *tables)
{
	if (tables)
		go_tables_release(tables);
	free(tables);
}

struct dwfind_error *image_go_tables(struct image *image, const struct go_tables **tables)
{
	static const struct image_extra kind = {create_tables, destroy_tables};
	void *value = NULL;
	struct dwfind_error *error = image_extra(image, &kind, &value);
	*tables = value;
	return error;
}

bool image_is_go(struct image *image)
{
	const struct go_tables *tables = NULL;
	if (image->file->has_made_sections)
		dwfind_error_free(image_go_tables(image, &tables));
	return tables || has_go_sections(image);
}
