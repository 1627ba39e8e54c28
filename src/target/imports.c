/* Telling which library defines what an image only imports. */
#include "base/map.h"
#include "target/loader.h"
#include "target/symbol_table.h"
#include "target/target_private.h"

enum {
	MAX_LIBRARIES = 512,
};

/* Libraries are visited breadth first, which is the order in which the loader binds names. */
struct dependency_walk {
	const struct image *image;
	path_list folders;
	path_list needed;
	struct map is_needed;
	struct arena arena;
};

static bool has_symbol(const struct elf_file *file, GElf_Word type, const char *name,
		       bool is_defined)
{
	CLEANUP(symbol_table_release) struct symbol_table table;
	AUTO_ERROR struct dwfind_error *damage = symbol_table_open(file, type, &table);
	for (size_t index = 0; !damage && index < table.count; index++) {
		struct symbol_entry entry = symbol_table_entry(&table, index);
		if ((entry.section != SHN_UNDEF) == is_defined &&
		    is_name_of_symbol(symbol_table_name(&table, &entry), name))
			return true;
	}
	return false;
}

static struct dwfind_error *add_needed(struct dependency_walk *walk, const char *name)
{
	if (map_get_string(&walk->is_needed, name))
		return NULL;
	TRY_ALLOC(name = arena_strdup(&walk->arena, name));
	TRY(map_put_string(&walk->is_needed, name, walk));
	return VECTOR_PUSH(&walk->needed, name);
}

static struct dwfind_error *read_dependencies(struct dependency_walk *walk,
					      const struct elf_file *file, const char *inner_path)
{
	const struct elf_section *dynamic = elf_file_section_of_type(file, SHT_DYNAMIC);
	if (!dynamic)
		return NULL;
	const char *origin = path_folder(&walk->arena, inner_path);
	TRY_ALLOC(origin);
	struct bytes strings = elf_file_linked_bytes(file, dynamic);
	struct cursor cursor = elf_file_cursor(file, dynamic->stored);
	for (uint64_t tag; (tag = cursor_uint(&cursor, elf_file_address_size(file))) != DT_NULL;) {
		uint64_t value = cursor_uint(&cursor, elf_file_address_size(file));
		if (tag == DT_NEEDED)
			TRY(add_needed(walk, string_at(strings, value)));
		else if (tag == DT_RUNPATH || tag == DT_RPATH)
			TRY(split_folders(&walk->arena, string_at(strings, value), origin,
					  &walk->folders));
	}
	return NULL;
}

static struct dwfind_error *find_provider(struct dependency_walk *walk, const char *name,
					  char **provider)
{
	const struct image *image = walk->image;
	TRY(read_dependencies(walk, image->file, image->inner_path ?: image->probe_path));
	TRY(library_folders(&walk->arena, image->root, &walk->folders));
	for (size_t i = 0; i < walk->needed.count && i < MAX_LIBRARIES; i++) {
		AUTO_ELF_FILE struct elf_file *library = NULL;
		TRY(find_library(image->root, &walk->folders, walk->needed.items[i], image->file,
				 &library));
		if (!library)
			continue;
		const char *inner_path =
			root_inner_path(image->root, library->path) ?: library->path;
		if (has_symbol(library, SHT_DYNSYM, name, true)) {
			TRY_ALLOC(*provider = strdup(inner_path));
			break;
		}
		TRY(read_dependencies(walk, library, inner_path));
	}
	return NULL;
}

char *image_provider_of(struct image *image, const char *name, bool *is_imported)
{
	GElf_Word table = image->kind == IMAGE_MODULE ? SHT_SYMTAB : SHT_DYNSYM;
	*is_imported = name[0] != '\0' && has_symbol(image->file, table, name, false);
	if (!*is_imported || image->kind != IMAGE_PROGRAM)
		return NULL;
	struct dependency_walk walk = {.image = image};
	char *provider = NULL;
	dwfind_error_free(find_provider(&walk, name, &provider));
	vector_release(&walk.folders);
	vector_release(&walk.needed);
	map_release(&walk.is_needed);
	arena_release(&walk.arena);
	return provider;
}
