#include "target/kallsyms.h"

#include "base/text.h"
#include "target/made_file.h"

#include <ctype.h>
#include <link.h>
#include <sys/param.h>

enum {
	MAX_FUNCTION_SIZE = UINT16_MAX, /* For the last of a section, whose end nothing marks. */
};

/* The sections of the file that is made up for the kernel. */
enum {
	TEXT = 1,
	INIT_TEXT,
	DATA,
};

struct extent {
	uint64_t address;
	size_t size;
};

struct symbol_file {
	VECTOR(ElfW(Sym)) symbols;
	struct text strings;
};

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

static bool is_section_bound(const char *name)
{
	static const char *const bounds[] = {"_text", "_stext", "_etext", "_sinittext",
					     "_einittext"};
	if (name[0] != '_')
		return false;
	if (name[1] == '_')
		return ends_with(name, "_text_start") || ends_with(name, "_text_end");
	for (size_t i = 0; i < COUNT_OF(bounds); i++)
		if (strcmp(bounds[i], name) == 0)
			return true;
	return false;
}

/* kallsyms does not tell functions from other labels, so their names must. */
static unsigned type_of(unsigned char letter, const char *name)
{
	if (tolower(letter) != 't' && tolower(letter) != 'w')
		return STT_OBJECT;
	/* A module keeps its assembler's labels. */
	bool is_label = name[0] == '$' || starts_with(name, ".L") || is_section_bound(name);
	return is_label ? STT_NOTYPE : STT_FUNC;
}

bool listed_symbol_is_function(const struct listed_symbol *symbol)
{
	return type_of(symbol->letter, symbol->name) == STT_FUNC;
}

/* "ADDRESS TYPE NAME", by address. The symbols of modules follow, with "\t[MODULE]". */
bool kallsyms_next(char **text, struct listed_symbol *symbol)
{
	for (char *line, *rest; (line = strsep(text, "\n"));) {
		uint64_t address = strtoull(line, &rest, 16);
		if (strnlen(rest, sizeof(" T ")) < sizeof(" T "))
			continue;
		*symbol = (struct listed_symbol){.address = address,
						 .letter = (unsigned char)rest[1]};
		rest += strlen(" T ");
		symbol->name = strsep(&rest, "\t");
		if (rest) {
			rest += *rest == '[';
			symbol->module = strsep(&rest, "]");
		}
		return true;
	}
	return false;
}

static struct dwfind_error *add_symbol(struct symbol_file *file, const struct listed_symbol *listed)
{
	unsigned type = type_of(listed->letter, listed->name);
	ElfW(Sym) symbol = {
		.st_name = add_string(file, listed->name),
		.st_value = listed->address,
		.st_info = GELF_ST_INFO(isupper(listed->letter) ? STB_GLOBAL : STB_LOCAL, type),
		.st_shndx = type == STT_OBJECT ? DATA : TEXT,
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

typedef VECTOR(struct made_section) section_list;

static struct dwfind_error *make_file(const char *name, uint16_t type,
				      const struct symbol_file *file, section_list *sections,
				      struct elf_file **made)
{
	if (file->strings.failed)
		return error_no_memory();
	/* The running kernel is for the machine that we run on. Of another, only names are asked.
	 */
	AUTO_ELF_FILE struct elf_file *self = NULL;
	TRY(elf_file_open("/proc/self/exe", &self));
	struct bytes symbols = {(const uint8_t *)file->symbols.items,
				file->symbols.count * sizeof(ElfW(Sym))};
	struct bytes strings = {(const uint8_t *)file->strings.bytes.items,
				file->strings.bytes.count};
	TRY(VECTOR_PUSH(sections,
			(struct made_section){".strtab", SHT_STRTAB, .content = strings}));
	GElf_Word link = (GElf_Word)sections->count;
	TRY(VECTOR_PUSH(sections, (struct made_section){".symtab", SHT_SYMTAB, .link = link,
							.content = symbols}));
	return make_elf_file_of_type(name, type, self->header.e_machine, sections->items,
				     sections->count, made);
}

static struct dwfind_error *add_code(section_list *sections, const char *name, struct extent extent)
{
	return VECTOR_PUSH(sections,
			   (struct made_section){name, SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR,
						 .address = extent.address,
						 .content.size = extent.size});
}

static struct dwfind_error *hides_addresses(const char *name)
{
	return error_new(
		DWFIND_ERROR_UNREADABLE,
		"%s is absent or hides its addresses, so it cannot stand in; root may see them",
		name);
}

struct dwfind_error *kallsyms_to_file(const char *name, char *text, struct elf_file **made)
{
	CLEANUP(symbol_file_release) struct symbol_file file = {0};
	struct extent code = {0}, init = {0};
	TRY(VECTOR_PUSH(&file.symbols, (ElfW(Sym)){.st_name = add_string(&file, "")}));
	for (struct listed_symbol each; kallsyms_next(&text, &each);) {
		if (each.address == 0 || each.address != (ElfW(Addr))each.address || each.module)
			continue;
		note_bounds(&code, "_stext", "_etext", each.name, each.address);
		note_bounds(&init, "_sinittext", "_einittext", each.name, each.address);
		TRY(add_symbol(&file, &each));
	}
	if (code.size == 0)
		return hides_addresses(name);
	set_sizes(&file);
	AUTO_VECTOR section_list sections = {0};
	TRY(add_code(&sections, ".text", code));
	TRY(add_code(&sections, ".init.text", init));
	TRY(VECTOR_PUSH(&sections, (struct made_section){".data", SHT_NOBITS,
							 .flags = SHF_ALLOC | SHF_WRITE}));
	return make_file(name, ET_EXEC, &file, &sections, made);
}

static int by_value(const void *left, const void *right)
{
	const ElfW(Sym) *a = left, *b = right;
	return ORDER(a->st_value, b->st_value) ?: ORDER(a->st_name, b->st_name);
}

/* Makes the symbols from `loaded` up to `end` those of a new section, if there are any. */
static struct dwfind_error *fill_section(struct symbol_file *file,
					 const struct loaded_section *loaded, uint64_t end,
					 section_list *sections)
{
	uint64_t size = 0;
	VECTOR_FOREACH(symbol, &file->symbols) {
		if (symbol->st_shndx != SHN_ABS || symbol->st_value < loaded->address ||
		    symbol->st_value >= end)
			continue;
		symbol->st_size = MIN(end - symbol->st_value, symbol->st_size ?: MAX_FUNCTION_SIZE);
		symbol->st_value -= loaded->address;
		symbol->st_shndx = (ElfW(Section))(sections->count + 1);
		size = symbol->st_value + symbol->st_size;
	}
	return size ? add_code(sections, loaded->name, (struct extent){0, size}) : NULL;
}

struct dwfind_error *kallsyms_to_module(const char *name, char *text, const char *module,
					const loaded_section_list *loaded, struct elf_file **made)
{
	CLEANUP(symbol_file_release) struct symbol_file file = {0};
	TRY(VECTOR_PUSH(&file.symbols, (ElfW(Sym)){.st_name = add_string(&file, "")}));
	for (struct listed_symbol each; kallsyms_next(&text, &each);) {
		if (!each.address || compare_strings(each.module, module) != 0 ||
		    !listed_symbol_is_function(&each))
			continue;
		TRY(add_symbol(&file, &each));
		file.symbols.items[file.symbols.count - 1].st_shndx = SHN_ABS;
	}
	VECTOR_SORT(&file.symbols, by_value);
	set_sizes(&file);
	AUTO_VECTOR section_list sections = {0};
	for (size_t i = 0; i < loaded->count; i++)
		TRY(fill_section(&file, &loaded->items[i],
				 i + 1 < loaded->count ? loaded->items[i + 1].address : UINT64_MAX,
				 &sections));
	return sections.count ? make_file(name, ET_REL, &file, &sections, made)
			      : hides_addresses(name);
}
