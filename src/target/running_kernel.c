#include "target/running_kernel.h"

#include "base/text.h"
#include "target/files.h"
#include "target/made_file.h"

#include <ctype.h>
#include <event-parse.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <link.h>
#include <sys/utsname.h>

#define KALLSYMS "/proc/kallsyms"

/* The sections of the file that is made up. */
enum {
	TEXT = 1,
	INIT_TEXT,
	DATA,
	SYMBOLS,
	STRINGS,
};

struct extent {
	uint64_t address;
	size_t size;
};

struct symbol_file {
	struct extent text;
	struct extent init_text;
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

static void note_bounds(struct extent *extent, const char *first, const char *last,
			const char *name, uint64_t address)
{
	if (strcmp(name, first) == 0)
		extent->address = address;
	else if (strcmp(name, last) == 0 && extent->address != 0)
		extent->size = address - extent->address;
}

/* kallsyms does not tell functions from the linker's markers, so their names must. */
static unsigned type_of(unsigned char letter, const char *name)
{
	static const char *const markers[] = {"_text", "_[se]text", "_[se]inittext",
					      "__*_text_start", "__*_text_end"};
	if (!strchr("tTwW", letter))
		return STT_OBJECT;
	for (size_t i = 0; name[0] == '_' && i < COUNT_OF(markers); i++) {
		if (fnmatch(markers[i], name, 0) == 0)
			return STT_NOTYPE;
	}
	return STT_FUNC;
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
	note_bounds(&file->text, "_stext", "_etext", name, address);
	note_bounds(&file->init_text, "_sinittext", "_einittext", name, address);
	unsigned elf_type = type_of(type, name);
	ElfW(Sym) symbol = {
		.st_name = add_string(file, name),
		.st_value = address,
		.st_info = GELF_ST_INFO(isupper(type) ? STB_GLOBAL : STB_LOCAL, elf_type),
		.st_shndx = elf_type == STT_OBJECT ? DATA : TEXT,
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

static struct dwfind_error *make_file(const char *name, const struct symbol_file *file,
				      struct elf_file **made)
{
	if (file->strings.failed)
		return error_no_memory();
	/* The running kernel is for the machine that we run on. Of another, only names are asked.
	 */
	AUTO_ELF_FILE struct elf_file *self = NULL;
	TRY(elf_file_open("/proc/self/exe", &self));
	const GElf_Word code = SHF_ALLOC | SHF_EXECINSTR;
	struct bytes symbols = {(const uint8_t *)file->symbols.items,
				file->symbols.count * sizeof(ElfW(Sym))};
	struct bytes strings = {(const uint8_t *)file->strings.bytes.items,
				file->strings.bytes.count};
	const struct made_section sections[] = {
		{".text", SHT_NOBITS, code, .address = file->text.address,
		 .content.size = file->text.size},
		{".init.text", SHT_NOBITS, code, .address = file->init_text.address,
		 .content.size = file->init_text.size},
		{".data", SHT_NOBITS, .flags = SHF_ALLOC | SHF_WRITE},
		{".symtab", SHT_SYMTAB, .link = STRINGS, .content = symbols},
		{".strtab", SHT_STRTAB, .content = strings},
	};
	return make_elf_file(name, self->header.e_machine, sections, COUNT_OF(sections), made);
}

struct dwfind_error *kallsyms_to_file(const char *name, char *text, struct elf_file **made)
{
	CLEANUP(symbol_file_release) struct symbol_file file = {0};
	TRY(VECTOR_PUSH(&file.symbols, (ElfW(Sym)){.st_name = add_string(&file, "")}));
	for (const char *line; (line = strsep(&text, "\n"));)
		TRY(add_line(&file, line));
	if (file.text.size == 0)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "%s is absent or hides its addresses, so it cannot stand in; root "
				 "may see them",
				 name);
	set_sizes(&file);
	return make_file(name, &file, made);
}

struct dwfind_error *running_kernel_symbols(struct elf_file **made)
{
	AUTO_ARENA struct arena arena = {0};
	char *text;
	TRY(read_text_file(&arena, KALLSYMS, &text));
	return kallsyms_to_file(KALLSYMS, text, made);
}

struct dwfind_error *running_text_address(uint64_t *address)
{
	AUTO_ARENA struct arena arena = {0};
	char *text;
	TRY(read_text_file(&arena, KALLSYMS, &text));
	*address = 0;
	for (const char *line; *address == 0 && (line = strsep(&text, "\n"));)
		if (ends_with(line, " _stext"))
			*address = strtoull(line, NULL, 16);
	if (*address != 0)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED,
			 KALLSYMS " is absent or hides its addresses; root may see them");
}

static struct dwfind_error *read_names(struct image *keeper, void **names)
{
	(void)keeper;
	AUTO_ARENA struct arena arena = {0};
	char *text;
	TRY(read_text_file(&arena, KALLSYMS, &text));
	TRY_ALLOC(*names = tep_alloc());
	tep_parse_kallsyms(*names, text);
	return NULL;
}

static void free_names(void *names)
{
	tep_free(names);
}

/* The list has no sizes, so a gap that is too big for a function lies between two modules. */
struct dwfind_error *running_kernel_name(struct image *keeper, uint64_t address,
					 struct arena *arena, const char **name)
{
	static const struct image_extra kind = {read_names, free_names};
	void *names;
	TRY(image_extra(keeper, &kind, &names));
	*name = tep_find_function(names, address);
	uint64_t offset = address - tep_find_function_address(names, address);
	if (offset > UINT16_MAX)
		*name = NULL;
	else if (*name && offset)
		TRY_ALLOC(*name = arena_printf(arena, "%s+%#" PRIx64, *name, offset));
	return NULL;
}
