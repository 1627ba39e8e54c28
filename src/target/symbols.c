/* Choosing an image's symbol tables, and looking symbols up by address. */
#include "base/demangle.h"
#include "base/key_sort.h"
#include "base/text.h"
#include "target/debug_search.h"
#include "target/go_symbols.h"
#include "target/inflate.h"
#include "target/symbols_private.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
	PREFETCH_DISTANCE = 32,
	/* How many labels and smaller symbols may lie between an address and its function. */
	MAX_NESTED_SYMBOLS = 256,
	/* Aliases are few. A longer run at one address is not searched for repeats. */
	MAX_ALIASES = 64,
};

struct sort_key {
	uint64_t address;
	entry_number number;
} __attribute__((packed));

typedef VECTOR(struct sort_key) key_list;

static struct dwfind_error *open_mini_debuginfo(const struct image *image, struct elf_file **file)
{
	const struct elf_section *section = elf_file_section(image->file, ".gnu_debugdata");
	if (!section || image->kind == IMAGE_MODULE)
		return NULL;
	void *buffer;
	size_t size;
	return error_prefix(inflate_file(section->stored, &buffer, &size)
				    ?: elf_file_adopt(".gnu_debugdata", buffer, size, file),
			    "cannot read the MiniDebugInfo of %s", image->path);
}

static bool has_full_table(const struct elf_file *file)
{
	return elf_file_section_of_type(file, SHT_SYMTAB);
}

/* A debug file's table comes first, since stripping may have thinned the image's own. */
static struct dwfind_error *open_tables(struct image *image, struct symbols *symbols)
{
	struct elf_file *full;
	TRY(image_fullest_file(image, &full));
	if (!has_full_table(full))
		full = image->file;
	if (!has_full_table(full)) {
		TRY(context_tolerate(image->context,
				     open_mini_debuginfo(image, &symbols->stand_in)));
		full = symbols->stand_in ?: full;
	}
	if (!has_full_table(full) && !symbols->stand_in) {
		/* Why they cannot be read is told with the lack of debuginfo. */
		AUTO_ERROR struct dwfind_error *error = go_symbols_file(image, &symbols->stand_in);
		TRY(take_if_fatal(&error));
		symbols->is_from_go_tables = symbols->stand_in != NULL;
		full = symbols->stand_in ?: full;
	}
	TRY(context_tolerate(image->context, symbol_table_open(image->file, SHT_DYNSYM,
							       &symbols->tables[DYNAMIC_TABLE])));
	TRY(context_tolerate(image->context,
			     symbol_table_open(full, SHT_SYMTAB, &symbols->tables[FULL_TABLE])));
	for (size_t i = 0; i < COUNT_OF(symbols->tables); i++)
		TRY(descriptors_read(symbols->tables[i].file, image->file,
				     &symbols->tables[i].descriptors));
	if (symbols_entry_count(symbols) >= UINT32_MAX)
		return error_new(DWFIND_ERROR_UNREADABLE, "%s has too many symbols", image->path);
	return NULL;
}

/* Arm's mapping symbols, "$a" and "$t", say where each instruction set starts. */
static struct dwfind_error *note_mark(struct symbols *symbols, const char *name, uint64_t address)
{
	if (name[0] != '$' || (name[1] != 'a' && name[1] != 't'))
		return NULL;
	return VECTOR_PUSH(&symbols->marks, (struct instruction_set_mark){address, name[1] == 't'});
}

static struct dwfind_error *collect_code(struct symbols *symbols, const struct symbol_table *table,
					 entry_number first, key_list *keys)
{
	const uint64_t code_flags = SHF_ALLOC | SHF_EXECINSTR;
	for (size_t index = 0; index < table->count; index++) {
		struct symbol_entry entry = symbol_table_entry(table, index);
		const struct elf_section *section = symbol_table_section(table, index, &entry);
		if (!section || (section->header.sh_flags & code_flags) != code_flags)
			continue;
		uint64_t address = symbol_table_address(table, &entry, section);
		if (symbol_table_is_definition(table, &entry))
			TRY(VECTOR_PUSH(keys, (struct sort_key){address, first + index}));
		else if (table->file->header.e_machine == EM_ARM)
			TRY(note_mark(symbols, symbol_table_name(table, &entry), address));
	}
	return NULL;
}

/* One call is much cheaper than a fault for each page. Old kernels refuse it, which is harmless. */
static void prefault(void *memory, size_t size)
{
	size_t page_size = (size_t)getpagesize();
	size_t skipped = -(uintptr_t)memory % page_size;
	if (size > skipped + page_size)
		madvise((char *)memory + skipped, (size - skipped) / page_size * page_size,
			MADV_POPULATE_WRITE);
}

/* Gives one of the two arrays. */
static const struct sort_key *sort_keys(struct sort_key *keys, struct sort_key *spare, size_t count)
{
	prefault(spare, count * sizeof(*spare));
	return key_sort_with(keys, spare, count, sizeof(*keys), offsetof(struct sort_key, address),
			     MANY_KEY_DIGITS);
}

static bool is_function(const struct symbol *symbol)
{
	return symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_IFUNC;
}

/* The best name is the one that callers write: malloc, not __libc_malloc or __GI___libc_malloc. */
static int compare_aliases(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	int order = ORDER(is_function(b), is_function(a)) ?: ORDER(b->size > 0, a->size > 0);
	order = order ?: ORDER(b->is_global, a->is_global);
	order = order ?: ORDER(b->is_default_version, a->is_default_version);
	order = order ?: ORDER(strspn(a->name, "_"), strspn(b->name, "_"));
	order = order ?: ORDER(strlen(a->name), strlen(b->name));
	return order ?: strcmp(a->name, b->name) ?: compare_strings(b->version, a->version);
}

bool is_same_symbol(const struct symbol *a, const struct symbol *b)
{
	return a->address == b->address && strcmp(a->name, b->name) == 0 &&
	       (!a->version || !b->version || strcmp(a->version, b->version) == 0);
}

static bool is_repeat(const struct symbol *aliases, size_t count)
{
	for (size_t i = 0; i < count && i < MAX_ALIASES; i++) {
		if (is_same_symbol(&aliases[i], &aliases[count]))
			return true;
	}
	return false;
}

/* In address order, entries are all over the table. A name is known once its entry has come. */
static void prefetch(const struct symbols *symbols, size_t far, size_t near)
{
	const struct symbol_table *table = symbols_table_of(symbols, &far);
	symbol_table_prefetch(table, far);
	table = symbols_table_of(symbols, &near);
	struct symbol_entry entry = symbol_table_entry(table, near);
	__builtin_prefetch(symbol_table_name(table, &entry));
}

static struct dwfind_error *decode_code(struct symbols *symbols, const struct sort_key *keys,
					size_t count)
{
	TRY(VECTOR_RESERVE(&symbols->code, count));
	prefault(symbols->code.items, count * sizeof(struct symbol));
	for (size_t i = 0; i < count;) {
		struct symbol *aliases = symbols->code.items + symbols->code.count;
		size_t alias_count = 0;
		for (uint64_t address = keys[i].address; i < count && keys[i].address == address;
		     i++) {
			if (i + PREFETCH_DISTANCE < count)
				prefetch(symbols, keys[i + PREFETCH_DISTANCE].number,
					 keys[i + PREFETCH_DISTANCE / 2].number);
			size_t index = keys[i].number;
			const struct symbol_table *table = symbols_table_of(symbols, &index);
			TRY(symbol_table_decode(table, index, &symbols->arena,
						&aliases[alias_count]));
			alias_count += !is_repeat(aliases, alias_count);
		}
		if (alias_count > 1)
			qsort(aliases, alias_count, sizeof(*aliases), compare_aliases);
		symbols->code.count += alias_count;
	}
	return NULL;
}

static int compare_marks(const void *left, const void *right)
{
	const struct instruction_set_mark *a = left, *b = right;
	return ORDER(a->address, b->address) ?: ORDER(a->is_thumb, b->is_thumb);
}

static struct dwfind_error *read_code(struct symbols *symbols)
{
	AUTO_VECTOR key_list keys = {0};
	/* Twice the room, for the sort. Pages that are never touched cost nothing. */
	TRY(VECTOR_RESERVE(&keys, 2 * symbols_entry_count(symbols) + 1));
	TRY(collect_code(symbols, &symbols->tables[DYNAMIC_TABLE], 0, &keys));
	TRY(collect_code(symbols, &symbols->tables[FULL_TABLE],
			 (entry_number)symbols->tables[DYNAMIC_TABLE].count, &keys));
	VECTOR_SORT(&symbols->marks, compare_marks);
	return decode_code(symbols, sort_keys(keys.items, keys.items + keys.count, keys.count),
			   keys.count);
}

static void destroy_symbols(void *value)
{
	struct symbols *symbols = value;
	for (size_t i = 0; i < TABLE_COUNT; i++)
		symbol_table_release(&symbols->tables[i]);
	name_lookup_free(symbols->names);
	elf_file_release(&symbols->stand_in);
	vector_release(&symbols->code);
	vector_release(&symbols->marks);
	arena_release(&symbols->arena);
	free(symbols);
}

static struct dwfind_error *read_symbols(struct image *image, struct symbols *symbols)
{
	symbols->image = image;
	TRY_ALLOC(symbols->names = malloc(sizeof(*symbols->names)));
	*symbols->names = (struct name_lookup){.lock = PTHREAD_MUTEX_INITIALIZER};
	TRY(open_tables(image, symbols));
	return symbols_restore(symbols) ? NULL : read_code(symbols);
}

static struct dwfind_error *create_symbols(struct image *image, void **value)
{
	TRY_ALLOC(*value = calloc(1, sizeof(struct symbols)));
	struct dwfind_error *error = read_symbols(image, *value);
	if (error)
		destroy_symbols(*value);
	return error;
}

struct dwfind_error *image_symbols(struct image *image, const struct symbols **symbols)
{
	static const struct image_extra kind = {create_symbols, destroy_symbols};
	void *value;
	TRY(image_extra(image, &kind, &value));
	*symbols = value;
	return NULL;
}

bool symbols_are_from_go_tables(const struct symbols *symbols)
{
	return symbols->is_from_go_tables;
}

struct symbol_span symbols_in_code(const struct symbols *symbols)
{
	return (struct symbol_span){symbols->code.items, symbols->code.count};
}

struct bytes symbols_main_strings(const struct symbols *symbols)
{
	struct bytes full = symbols->tables[FULL_TABLE].strings;
	struct bytes dynamic = symbols->tables[DYNAMIC_TABLE].strings;
	return full.size > dynamic.size ? full : dynamic;
}

struct symbol_span symbols_starting_at(const struct symbols *symbols, uint64_t address)
{
	const struct symbol *code = symbols->code.items;
	size_t first = PARTITION_POINT(i, symbols->code.count, code[i].address < address);
	size_t end = first;
	while (end < symbols->code.count && code[end].address == address)
		end++;
	return (struct symbol_span){end > first ? code + first : NULL, end - first};
}

/* The nearest symbol with a size that holds `address`, among the first `count`. */
static const struct symbol *sized_symbol_holding(const struct symbol *code, size_t count,
						 uint64_t address)
{
	const struct symbol *best = NULL;
	for (size_t passed = 0; count > 0 && passed < MAX_NESTED_SYMBOLS; count--) {
		const struct symbol *symbol = &code[count - 1];
		if (best && symbol->address != best->address)
			break;
		if (address - symbol->address < symbol->size)
			best = symbol;
		passed += !best;
	}
	return best;
}

const struct symbol *symbol_holding(const struct symbols *symbols, uint64_t address)
{
	const struct symbol *code = symbols->code.items;
	size_t after = PARTITION_POINT(i, symbols->code.count, code[i].address <= address);
	if (after == 0)
		return NULL;
	const struct symbol *sized = sized_symbol_holding(code, after, address);
	if (sized)
		return sized;
	const struct symbol *nearest = symbols_starting_at(symbols, code[after - 1].address).items;
	const struct section *section = image_section_at(symbols->image, address);
	if (!nearest || nearest->size > 0 || !section || nearest->address < section->address)
		return NULL;
	return nearest;
}

bool symbols_is_thumb(const struct symbols *symbols, uint64_t address)
{
	const struct instruction_set_mark *marks = symbols->marks.items;
	size_t after = PARTITION_POINT(i, symbols->marks.count, marks[i].address <= address);
	const struct symbol *symbol = symbol_holding(symbols, address);
	if (after > 0 &&
	    (!symbol || !is_function(symbol) || marks[after - 1].address >= symbol->address))
		return marks[after - 1].is_thumb;
	return symbol && symbol->is_thumb;
}

struct dwfind_error *symbol_display_name(const struct image *image, const struct symbol *symbol,
					 struct arena *arena, const char **name)
{
	*name = symbol->name;
	AUTO_FREE char *demangled =
		image_context(image)->demangle ? demangle(*name, DEMANGLE_NAME) : NULL;
	if (demangled)
		TRY_ALLOC(*name = arena_strdup(arena, demangled));
	return NULL;
}
