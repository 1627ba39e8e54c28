#include "target/made_file.h"

#include "base/text.h"

#include <link.h>

typedef VECTOR(ElfW(Shdr)) header_list;

/* Gives the offset at which the bytes went. */
static size_t append_aligned(struct text *file, const void *bytes, size_t size)
{
	static const char padding[sizeof(ElfW(Addr))];
	text_append_bytes(file, padding, -file->bytes.count % sizeof(padding));
	size_t offset = file->bytes.count;
	if (size > 0)
		text_append_bytes(file, bytes, size);
	return offset;
}

static ElfW(Word) add_name(struct text *names, const char *name)
{
	size_t offset = names->bytes.count;
	text_append_bytes(names, name, strlen(name) + 1);
	return (ElfW(Word))offset;
}

static struct dwfind_error *append_sections(struct text *file, const struct made_section *sections,
					    size_t count, header_list *headers)
{
	AUTO_TEXT struct text names = {0};
	TRY(VECTOR_PUSH(headers, (ElfW(Shdr)){.sh_name = add_name(&names, "")}));
	for (const struct made_section *section = sections; section < sections + count; section++) {
		struct bytes content = section->content;
		ElfW(Shdr) header = {
			.sh_name = add_name(&names, section->name),
			.sh_type = section->type,
			.sh_flags = section->flags,
			.sh_link = section->link,
			.sh_addr = section->address,
			.sh_offset =
				append_aligned(file, content.data, content.data ? content.size : 0),
			.sh_size = content.size,
		};
		TRY(VECTOR_PUSH(headers, header));
	}
	ElfW(Shdr) table = {.sh_name = add_name(&names, ".shstrtab"), .sh_type = SHT_STRTAB};
	table.sh_size = names.bytes.count;
	table.sh_offset = append_aligned(file, names.bytes.items, names.bytes.count);
	return names.failed ? error_no_memory() : VECTOR_PUSH(headers, table);
}

struct dwfind_error *make_elf_file_of_type(const char *name, uint16_t type, uint16_t machine,
					   const struct made_section *sections, size_t count,
					   struct elf_file **file)
{
	ElfW(Ehdr) header = {
		.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,
			    __ELF_NATIVE_CLASS == 64 ? ELFCLASS64 : ELFCLASS32,
			    BYTE_ORDER == BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT},
		.e_type = type,
		.e_machine = machine,
		.e_version = EV_CURRENT,
		.e_ehsize = sizeof(header),
		.e_shentsize = sizeof(ElfW(Shdr)),
	};
	AUTO_TEXT struct text made = {0};
	AUTO_VECTOR header_list headers = {0};
	append_aligned(&made, &header, sizeof(header));
	TRY(append_sections(&made, sections, count, &headers));
	header.e_shnum = (ElfW(Half))headers.count;
	header.e_shstrndx = header.e_shnum - 1;
	header.e_shoff = append_aligned(&made, headers.items, headers.count * sizeof(ElfW(Shdr)));
	if (made.failed)
		return error_no_memory();
	memcpy(made.bytes.items, &header, sizeof(header));
	return elf_file_adopt(name, TAKE(made.bytes.items), made.bytes.count, file);
}

struct dwfind_error *make_elf_file(const char *name, uint16_t machine,
				   const struct made_section *sections, size_t count,
				   struct elf_file **file)
{
	return make_elf_file_of_type(name, ET_EXEC, machine, sections, count, file);
}
