#include "target/segment_sections.h"

#include <sys/param.h>

/* The entries of the dynamic segment that lead to symbols. One that is absent is 0. */
struct dynamic_tags {
	uint64_t symbols;
	uint64_t strings;
	uint64_t strings_size;
	uint64_t hash;
	uint64_t gnu_hash;
	uint64_t versions;
	uint64_t version_definitions;
};

/* From `address` to the end of its segment. */
static struct bytes bytes_at(const struct elf_file *file, uint64_t address)
{
	VECTOR_FOREACH(segment, &file->segments)
		if (address != 0 && address - segment->p_vaddr < segment->p_filesz)
			return bytes_from(
				bytes_part(file->bytes, segment->p_offset, segment->p_filesz),
				address - segment->p_vaddr);
	return (struct bytes){0};
}

static struct dynamic_tags read_tags(const struct elf_file *file, struct bytes dynamic)
{
	struct dynamic_tags tags = {0};
	struct cursor cursor = elf_file_cursor(file, dynamic);
	for (uint64_t tag; (tag = cursor_uint(&cursor, elf_file_address_size(file))) != DT_NULL;) {
		uint64_t value = cursor_uint(&cursor, elf_file_address_size(file));
		if (tag == DT_SYMTAB)
			tags.symbols = value;
		else if (tag == DT_STRTAB)
			tags.strings = value;
		else if (tag == DT_STRSZ)
			tags.strings_size = value;
		else if (tag == DT_HASH)
			tags.hash = value;
		else if (tag == DT_GNU_HASH)
			tags.gnu_hash = value;
		else if (tag == DT_VERSYM)
			tags.versions = value;
		else if (tag == DT_VERDEF)
			tags.version_definitions = value;
	}
	return tags;
}

/* The last symbol ends the chain that starts last. */
static uint64_t count_by_gnu_hash(const struct elf_file *file, struct cursor table)
{
	uint32_t bucket_count = cursor_u32(&table);
	uint32_t first_hashed = cursor_u32(&table);
	uint64_t filter_words = cursor_u32(&table);
	cursor_take(&table, sizeof(uint32_t) + filter_words * elf_file_address_size(file));
	uint64_t last = 0;
	for (uint32_t i = 0; i < bucket_count && !table.failed; i++) {
		uint32_t chain = cursor_u32(&table);
		last = MAX(last, chain);
	}
	if (last < first_hashed)
		return first_hashed;
	cursor_take(&table, (last - first_hashed) * sizeof(uint32_t));
	while (!(cursor_u32(&table) & 1) && !table.failed)
		last++;
	return table.failed ? 0 : last + 1;
}

/* Only a hash table tells how many symbols there are. */
static uint64_t count_symbols(const struct elf_file *file, const struct dynamic_tags *tags)
{
	if (tags->gnu_hash)
		return count_by_gnu_hash(file,
					 elf_file_cursor(file, bytes_at(file, tags->gnu_hash)));
	unsigned word =
		file->header.e_machine == EM_S390 ? elf_file_address_size(file) : sizeof(uint32_t);
	struct cursor table = elf_file_cursor(file, bytes_at(file, tags->hash));
	cursor_take(&table, word);
	return (uint32_t)cursor_uint(&table, word);
}

/* They are not marked as loaded, since they lie inside the sections of the segments. */
static struct dwfind_error *add_dynamic_tables(struct elf_file *file)
{
	struct bytes dynamic = bytes_at(file, elf_file_segment(file, PT_DYNAMIC).p_vaddr);
	struct dynamic_tags tags = read_tags(file, dynamic);
	uint64_t symbols_size =
		count_symbols(file, &tags) * gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	const struct elf_section tables[] = {
		{".dynstr", .header = {.sh_type = SHT_STRTAB},
		 bytes_part(bytes_at(file, tags.strings), 0, tags.strings_size)},
		{".dynsym", .header = {.sh_type = SHT_DYNSYM, .sh_size = symbols_size},
		 bytes_part(bytes_at(file, tags.symbols), 0, symbols_size)},
		{".dynamic", .header = {.sh_type = SHT_DYNAMIC}, dynamic},
		{".gnu.version", .header = {.sh_type = SHT_GNU_versym},
		 bytes_at(file, tags.versions)},
		{".gnu.version_d", .header = {.sh_type = SHT_GNU_verdef},
		 bytes_at(file, tags.version_definitions)},
	};
	GElf_Word strings = (GElf_Word)file->sections.count;
	for (size_t i = 0; dynamic.size > 0 && i < COUNT_OF(tables); i++) {
		struct elf_section table = tables[i];
		table.header.sh_link = strings;
		TRY(VECTOR_PUSH(&file->sections, table));
	}
	return NULL;
}

static struct elf_section section_for(const struct elf_file *file, const GElf_Phdr *segment)
{
	bool is_code = segment->p_flags & PF_X;
	return (struct elf_section){
		.name = is_code ? ".text" : ".data",
		.header = {.sh_type = SHT_PROGBITS,
			   .sh_flags = SHF_ALLOC | (is_code ? SHF_EXECINSTR : 0) |
				       (segment->p_flags & PF_W ? SHF_WRITE : 0),
			   .sh_addr = segment->p_vaddr,
			   .sh_offset = segment->p_offset,
			   .sh_size = segment->p_memsz},
		.stored = bytes_part(file->bytes, segment->p_offset, segment->p_filesz),
	};
}

struct dwfind_error *segment_sections_add(struct elf_file *file)
{
	VECTOR_FOREACH(section, &file->sections)
		if (section->header.sh_flags & SHF_ALLOC)
			return NULL;
	if (file->segments.count == 0 || file->header.e_type == ET_REL)
		return NULL;
	file->has_made_sections = true;
	VECTOR_FOREACH(segment, &file->segments)
		TRY(VECTOR_PUSH(&file->sections, section_for(file, segment)));
	return add_dynamic_tables(file);
}
