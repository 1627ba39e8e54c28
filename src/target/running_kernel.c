#include "target/running_kernel.h"

#include "base/text.h"
#include "target/files.h"

#include <ctype.h>
#include <fnmatch.h>
#include <link.h>
#include <sys/utsname.h>

#define KALLSYMS "/proc/kallsyms"

enum section_index {
	TEXT = 1,
	INIT_TEXT,
	DATA,
	SYMBOLS,
	STRINGS,
	SECTION_COUNT,
};

/* The file that is made up: these headers, the symbols, and then all strings. */
struct headers {
	ElfW(Ehdr) file;
	ElfW(Shdr) sections[SECTION_COUNT];
};

struct symbol_file {
	struct headers headers;
	VECTOR(ElfW(Sym)) symbols;
	struct text strings;
};

const char *running_kernel_release(struct arena *arena)
{
	struct utsname names;
	return arena_strdup(arena, uname(&names) == 0 ? names.release : "");
}

struct dwfind_error *running_build_id(struct arena *arena, const char *module, struct bytes *id)
{
	const char *path =
		module ? arena_printf(arena, "/sys/module/%s/notes/.note.gnu.build-id", module)
		       : "/sys/kernel/notes";
	TRY_ALLOC(path);
	struct bytes notes;
	TRY(read_whole_file(arena, path, &notes));
	*id = (struct bytes){0};
	struct cursor cursor = cursor_over(notes, BYTE_ORDER == BIG_ENDIAN);
	while (cursor_left(&cursor) > 0) {
		uint32_t name_size = cursor_u32(&cursor);
		uint32_t size = cursor_u32(&cursor);
		uint32_t type = cursor_u32(&cursor);
		const uint8_t *name =
			cursor_take(&cursor, name_size + -name_size % sizeof(uint32_t));
		const uint8_t *content = cursor_take(&cursor, size + -size % sizeof(uint32_t));
		if (!cursor.failed && type == NT_GNU_BUILD_ID &&
		    name_size == sizeof(ELF_NOTE_GNU) && memcmp(name, ELF_NOTE_GNU, name_size) == 0)
			*id = (struct bytes){content, size};
	}
	return NULL;
}

static void symbol_file_release(struct symbol_file *file)
{
	vector_release(&file->symbols);
	text_release(&file->strings);
}

static ElfW(Word) add_string(struct symbol_file *file, const char *string)
{
	size_t offset = file->strings.bytes.count;
	text_append_bytes(&file->strings, string, strlen(string) + 1);
	return (ElfW(Word))offset;
}

static void note_bounds(ElfW(Shdr) * section, const char *first, const char *last, const char *name,
			uint64_t address)
{
	if (strcmp(name, first) == 0)
		section->sh_addr = address;
	else if (strcmp(name, last) == 0 && section->sh_addr != 0)
		section->sh_size = address - section->sh_addr;
}

/* "ADDRESS TYPE NAME", by address. The symbols of modules follow, with "\t[MODULE]". */
static struct dwfind_error *add_line(struct symbol_file *file, const char *line)
{
	char *rest;
	uint64_t address = strtoull(line, &rest, 16);
	if (address == 0 || address != (ElfW(Addr))address || strlen(rest) <= strlen(" T ") ||
	    strchr(rest, '\t'))
		return NULL;
	unsigned char type = (unsigned char)rest[1];
	const char *name = rest + strlen(" T ");
	note_bounds(&file->headers.sections[TEXT], "_stext", "_etext", name, address);
	note_bounds(&file->headers.sections[INIT_TEXT], "_sinittext", "_einittext", name, address);
	bool is_code = strchr("tTwW", type);
	bool is_marker = fnmatch("_*text", name, 0) == 0 ||
			 fnmatch("__*_text_start", name, 0) == 0 ||
			 fnmatch("__*_text_end", name, 0) == 0;
	ElfW(Sym) symbol = {
		.st_name = add_string(file, name),
		.st_value = address,
		.st_info = GELF_ST_INFO(isupper(type) ? STB_GLOBAL : STB_LOCAL,
					is_marker ? STT_NOTYPE
					: is_code ? STT_FUNC
						  : STT_OBJECT),
		.st_shndx = is_code ? TEXT : DATA,
	};
	return VECTOR_PUSH(&file->symbols, symbol);
}

/* As for the kernel itself, a function reaches to the next symbol. */
static void set_sizes(struct symbol_file *file)
{
	ElfW(Sym) *symbols = file->symbols.items;
	uint64_t next = 0;
	for (size_t i = file->symbols.count - 1; i-- > 0;) {
		if (symbols[i + 1].st_value > symbols[i].st_value)
			next = symbols[i + 1].st_value;
		if (GELF_ST_TYPE(symbols[i].st_info) == STT_FUNC && next > symbols[i].st_value)
			symbols[i].st_size = next - symbols[i].st_value;
	}
}

static void describe_section(struct symbol_file *file, enum section_index index, const char *name,
			     ElfW(Word) type, ElfW(Word) flags)
{
	ElfW(Shdr) *section = &file->headers.sections[index];
	section->sh_name = add_string(file, name);
	section->sh_type = type;
	section->sh_flags = flags;
}

/* The running kernel is for the machine that we run on, so our own header serves as the model. */
static struct dwfind_error *fill_headers(struct symbol_file *file)
{
	AUTO_ELF_FILE struct elf_file *self = NULL;
	TRY(elf_file_open("/proc/self/exe", &self));
	struct headers *headers = &file->headers;
	headers->file = (ElfW(Ehdr)){
		.e_type = ET_EXEC,
		.e_machine = self->header.e_machine,
		.e_version = EV_CURRENT,
		.e_shoff = offsetof(struct headers, sections),
		.e_ehsize = sizeof(headers->file),
		.e_shentsize = sizeof(headers->sections[0]),
		.e_shnum = SECTION_COUNT,
		.e_shstrndx = STRINGS,
	};
	memcpy(headers->file.e_ident, self->header.e_ident, EI_NIDENT);
	describe_section(file, TEXT, ".text", SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR);
	describe_section(file, INIT_TEXT, ".init.text", SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR);
	describe_section(file, DATA, ".data", SHT_NOBITS, SHF_ALLOC | SHF_WRITE);
	describe_section(file, SYMBOLS, ".symtab", SHT_SYMTAB, 0);
	describe_section(file, STRINGS, ".strtab", SHT_STRTAB, 0);
	ElfW(Shdr) *symbols = &headers->sections[SYMBOLS], *strings = &headers->sections[STRINGS];
	symbols->sh_link = STRINGS;
	symbols->sh_entsize = sizeof(ElfW(Sym));
	symbols->sh_offset = sizeof(*headers);
	symbols->sh_size = file->symbols.count * sizeof(ElfW(Sym));
	strings->sh_offset = symbols->sh_offset + symbols->sh_size;
	strings->sh_size = file->strings.bytes.count;
	return file->strings.failed ? error_no_memory() : NULL;
}

struct dwfind_error *running_kernel_symbols(struct elf_file **made)
{
	AUTO_ARENA struct arena arena = {0};
	CLEANUP(symbol_file_release) struct symbol_file file = {0};
	TRY(VECTOR_PUSH(&file.symbols, (ElfW(Sym)){.st_name = add_string(&file, "")}));
	char *rest;
	TRY(read_text_file(&arena, KALLSYMS, &rest));
	for (const char *line; (line = strsep(&rest, "\n"));)
		TRY(add_line(&file, line));
	if (file.headers.sections[TEXT].sh_size == 0)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 KALLSYMS " is absent or hides its addresses, so it cannot stand "
					  "in; root may see them");
	set_sizes(&file);
	TRY(fill_headers(&file));

	const ElfW(Shdr) *sections = file.headers.sections;
	size_t size = sections[STRINGS].sh_offset + sections[STRINGS].sh_size;
	char *bytes = malloc(size);
	TRY_ALLOC(bytes);
	memcpy(bytes, &file.headers, sizeof(file.headers));
	memcpy(bytes + sections[SYMBOLS].sh_offset, file.symbols.items, sections[SYMBOLS].sh_size);
	memcpy(bytes + sections[STRINGS].sh_offset, text_string(&file.strings),
	       sections[STRINGS].sh_size);
	return elf_file_adopt(KALLSYMS, bytes, size, made);
}
