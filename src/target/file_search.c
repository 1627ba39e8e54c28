#include "target/file_search.h"

#include "target/debug_links.h"
#include "target/image.h"
#include "target/root.h"

#include <errno.h>
#include <libdeflate.h>

/* The nearest folder above `path`, short of "/", that has a usr/lib/debug; else NULL. */
static const char *unpacked_tree_of(struct arena *arena, const char *path)
{
	while (path && strchr(path, '/') && (path = path_folder(arena, path)) && path[0] != '\0') {
		const char *folder = arena_printf(arena, "%s" SYSTEM_DEBUG_FOLDER, path);
		if (folder && path_exists(folder))
			return path;
	}
	return NULL;
}

static struct dwfind_error *add_system_folder(struct file_search *search, const char *root)
{
	return VECTOR_PUSH(&search->debug_folders,
			   (struct debug_folder){root, SYSTEM_DEBUG_FOLDER});
}

struct dwfind_error *search_set_debug_folders(struct file_search *search, const char *root,
					      const char *near)
{
	VECTOR_FOREACH(folder, &search->context->debug_dirs)
		TRY(VECTOR_PUSH(&search->debug_folders, (struct debug_folder){NULL, *folder}));
	if (root)
		TRY(add_system_folder(search, root));
	if (near && !(root && root_inner_path(root, near))) {
		const char *tree =
			unpacked_tree_of(&search->arena, path_canonical(&search->arena, near));
		if (tree)
			TRY(add_system_folder(search, tree));
	}
	return add_system_folder(search, NULL);
}

/*
 * Whether the debug file describes this very code, for a linker can be told to reuse a build ID.
 * Prelinking moves a whole library after its debug file was made.
 */
static bool align_with_code(const struct elf_file *stripped, struct elf_file *debug)
{
	const struct elf_section *a = elf_file_section(stripped, ".text");
	const struct elf_section *b = elf_file_section(debug, ".text");
	if (stripped->header.e_type != debug->header.e_type)
		return false;
	if (!a || !b)
		return true;
	if (stripped->has_made_sections) {
		const struct elf_section *segment =
			elf_file_section_at(stripped, b->header.sh_addr);
		return segment && (segment->header.sh_flags & SHF_EXECINSTR);
	}
	if (debug->header.e_type == ET_DYN && elf_file_section(stripped, ".gnu.prelink_undo"))
		debug->shift = a->header.sh_addr - b->header.sh_addr;
	return a->header.sh_size == b->header.sh_size &&
	       (debug->header.e_type == ET_REL ||
		a->header.sh_addr == b->header.sh_addr + debug->shift);
}

/* NULL for the right file. Tools rewrite debug files, so a build ID counts for more than a CRC. */
static const char *objection_to(const struct file_search *search, const struct elf_file *file)
{
	struct bytes id = file->build_id.size > 0 ? file->build_id : supplementary_id(file);
	if (search->build_id.size > 0 && id.size > 0)
		return is_same_build(search->build_id, id)
			       ? NULL
			       : "is from another build: its build ID differs";
	if (search->crc)
		return libdeflate_crc32(0, file->bytes.data, file->bytes.size) == *search->crc
			       ? NULL
			       : "is from another build: its CRC differs";
	return search->build_id.size > 0 ? "is from another build: it has no build ID" : NULL;
}

static void reject(struct file_search *search, const char *reason)
{
	search->lacks_memory |= !reason;
	text_printf(&search->tried, "\n  %s", reason ?: "");
	search->rejection = search->rejection ?: reason;
}

static void consider(struct file_search *search, const char *path)
{
	AUTO_ELF_FILE struct elf_file *file = NULL;
	AUTO_ERROR struct dwfind_error *error = elf_file_open(path, &file);
	if (error) {
		search->lacks_memory |= error_is_no_memory(error);
		reject(search, arena_strdup(&search->arena, dwfind_error_message(error)));
		return;
	}
	const char *objection = objection_to(search, file);
	if (!objection && search->stripped && !align_with_code(search->stripped, file))
		objection = "is from another build: its code is laid out differently";
	if (!objection) {
		search->is_over = !search->wants_dwarf || elf_file_has_debug_section(file, "info");
		objection = search->is_over ? NULL : "has no DWARF";
		if (search->is_over || !search->found) {
			elf_file_release(&search->found);
			search->found = TAKE(file);
		}
	}
	if (objection)
		reject(search, arena_printf(&search->arena, "%s %s", path, objection));
}

bool search_is_new(struct file_search *search, const char *path)
{
	if (map_get_string(&search->seen, path))
		return false;
	AUTO_ERROR struct dwfind_error *error = map_put_string(&search->seen, path, search);
	search->lacks_memory |= error != NULL;
	return true;
}

void search_try(struct file_search *search, const char *root, const char *format, ...)
{
	if (search->is_over)
		return;
	const char *path = arena_adopt(&search->arena, FORMAT_ARGUMENTS(format));
	if (!path || !(path = root_resolve(&search->arena, root, path))) {
		search->lacks_memory = true;
		return;
	}
	if (!search_is_new(search, path))
		return;
	if (path_exists(path) || errno == EACCES)
		consider(search, path);
	else
		text_printf(&search->tried, "\n  %s", path);
}

void search_try_build_id_in(struct file_search *search, struct debug_folder folder,
			    const char *suffix)
{
	if (search->is_over || search->build_id.size < 2)
		return;
	const char *hex = bytes_in_hex(&search->arena, search->build_id);
	search->lacks_memory |= !hex;
	if (hex)
		search_try(search, folder.root, "%s/.build-id/%.2s/%s%s", folder.path, hex, hex + 2,
			   suffix);
}

void search_try_build_id(struct file_search *search, const char *suffix)
{
	VECTOR_FOREACH(folder, &search->debug_folders)
		search_try_build_id_in(search, *folder, suffix);
}

void search_try_debuginfod(struct file_search *search, enum debuginfod_file kind,
			   const char *purpose)
{
	if (search->is_over || search->build_id.size == 0 || !debuginfod_is_enabled())
		return;
	AUTO_FREE char *path = NULL;
	AUTO_ERROR struct dwfind_error *error =
		debuginfod_fetch(search->context, kind, search->build_id, purpose, &path);
	if (error)
		text_printf(&search->tried, "\n  %s", dwfind_error_message(error));
	else
		consider(search, path);
}

struct dwfind_error *search_status(const struct file_search *search)
{
	return search->lacks_memory ? error_no_memory() : NULL;
}

struct dwfind_error *search_add_tried(const struct file_search *search, struct dwfind_error *error)
{
	const char *tried = text_string(&search->tried);
	return tried[0] == '\0' ? error : error_add_line(error, "tried:%s", tried);
}

void search_release(struct file_search *search)
{
	elf_file_release(&search->found);
	vector_release(&search->debug_folders);
	text_release(&search->tried);
	map_release(&search->seen);
	arena_release(&search->arena);
}
