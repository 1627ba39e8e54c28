#include "target/compact_relocations.h"

#include <limits.h>
#include <string.h>

#define SECTION_TYPE_CREL 0x40000014

enum {
	/* A section starts with its count, above these bits. */
	HEADER_SHIFT_MASK = 3,
	HEADER_HAS_ADDENDS = 4,
	HEADER_BITS = 3,
	/* An entry starts with the step to its offset, above bits that tell which fields change. */
	CHANGES_SYMBOL = 1,
	CHANGES_TYPE = 2,
	CHANGES_ADDEND = 4,
	CONTINUES = 0x80,
};

struct writer {
	const struct elf_file *file;
	VECTOR(uint8_t) bytes;
};

static void store(const struct writer *writer, size_t at, size_t size, uint64_t value)
{
	bool is_big = elf_file_is_big_endian(writer->file);
	for (size_t i = 0; i < size; i++, value >>= CHAR_BIT)
		writer->bytes.items[at + (is_big ? size - 1 - i : i)] = (uint8_t)value;
}

static struct dwfind_error *append(struct writer *writer, size_t size, uint64_t value)
{
	TRY(VECTOR_RESERVE(&writer->bytes, size));
	store(writer, writer->bytes.count, size, value);
	writer->bytes.count += size;
	return NULL;
}

static struct dwfind_error *append_entries(struct writer *writer, struct cursor *cursor,
					   uint64_t header)
{
	uint8_t word = elf_file_address_size(writer->file);
	bool has_addends = header & HEADER_HAS_ADDENDS;
	unsigned flag_bits = has_addends ? 3 : 2;
	uint64_t offset = 0, addend = 0;
	uint32_t symbol = 0, type = 0;
	for (uint64_t left = header >> HEADER_BITS; left > 0 && !cursor->failed; left--) {
		/* With its flags, the step may not fit in 64 bits. */
		uint8_t first = cursor_u8(cursor);
		offset += (first & (CONTINUES - 1U)) >> flag_bits;
		if (first & CONTINUES)
			offset += cursor_uleb(cursor) << (CHAR_BIT - 1 - flag_bits);
		symbol += first & CHANGES_SYMBOL ? (uint32_t)cursor_sleb(cursor) : 0;
		type += first & CHANGES_TYPE ? (uint32_t)cursor_sleb(cursor) : 0;
		addend += has_addends && first & CHANGES_ADDEND ? (uint64_t)cursor_sleb(cursor) : 0;
		TRY(append(writer, word, offset << (header & HEADER_SHIFT_MASK)));
		TRY(append(writer, word,
			   word == sizeof(Elf64_Addr) ? ELF64_R_INFO(symbol, type)
						      : ELF32_R_INFO(symbol, type)));
		if (has_addends)
			TRY(append(writer, word, addend));
	}
	return NULL;
}

#define STORE_FIELD(writer, start, field, value)                                                   \
	(elf_file_address_size((writer)->file) == sizeof(Elf64_Addr)                               \
		 ? store((writer), (start) + offsetof(Elf64_Shdr, field),                          \
			 sizeof(((Elf64_Shdr){0}).field), (value))                                 \
		 : store((writer), (start) + offsetof(Elf32_Shdr, field),                          \
			 sizeof(((Elf32_Shdr){0}).field), (value)))

static struct dwfind_error *expand_section(struct writer *writer, size_t index)
{
	const struct elf_file *file = writer->file;
	const struct elf_section *section = &file->sections.items[index];
	while (writer->bytes.count % sizeof(Elf64_Addr) != 0)
		TRY(append(writer, 1, 0));
	size_t start = writer->bytes.count;
	struct cursor cursor = elf_file_cursor(file, section->stored);
	uint64_t header = cursor_uleb(&cursor);
	TRY(append_entries(writer, &cursor, header));

	size_t header_size = gelf_fsize(file->elf, ELF_T_SHDR, 1, EV_CURRENT);
	uint64_t at = file->header.e_shoff + index * header_size;
	/* An entry takes a byte or more, unless sections lie over each other. */
	if (cursor.failed || at + header_size > file->bytes.size ||
	    writer->bytes.count / (sizeof(Elf64_Rela) + 1) > file->bytes.size)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "%s is damaged: its section %s cannot be decoded", file->path,
				 section->name);
	bool has_addends = header & HEADER_HAS_ADDENDS;
	STORE_FIELD(writer, at, sh_type, has_addends ? SHT_RELA : SHT_REL);
	STORE_FIELD(writer, at, sh_offset, start);
	STORE_FIELD(writer, at, sh_size, writer->bytes.count - start);
	STORE_FIELD(writer, at, sh_addralign, elf_file_address_size(file));
	STORE_FIELD(writer, at, sh_entsize,
		    gelf_fsize(file->elf, has_addends ? ELF_T_RELA : ELF_T_REL, 1, EV_CURRENT));
	return NULL;
}

bool has_compact_relocations(const struct elf_file *file)
{
	return file->header.e_type == ET_REL && elf_file_section_of_type(file, SECTION_TYPE_CREL);
}

static void writer_release(struct writer *writer)
{
	vector_release(&writer->bytes);
}

struct dwfind_error *expand_compact_relocations(const struct elf_file *file, void **copy,
						size_t *size)
{
	CLEANUP(writer_release) struct writer writer = {.file = file};
	TRY_ALLOC(writer.bytes.items = malloc(file->bytes.size));
	memcpy(writer.bytes.items, file->bytes.data, file->bytes.size);
	writer.bytes.count = writer.bytes.capacity = file->bytes.size;
	for (size_t i = 0; i < file->sections.count; i++)
		if (file->sections.items[i].header.sh_type == SECTION_TYPE_CREL)
			TRY(expand_section(&writer, i));
	*size = writer.bytes.count;
	*copy = TAKE(writer.bytes.items);
	writer.bytes.count = writer.bytes.capacity = 0;
	return NULL;
}
