/* Opening the files that a core or a perf recording names. */
#include "base/text.h"
#include "target/file_search.h"
#include "target/files.h"
#include "target/image_private.h"
#include "target/kallsyms.h"

/* Each build ID has a folder there, with the files "elf" or "vdso", and perhaps "debug". */
static void try_perf_cache(struct file_search *search, const char *path)
{
	const char *folder = secure_getenv("PERF_BUILDID_DIR");
	const char *home = secure_getenv("HOME");
	if (!folder && home)
		folder = arena_printf(&search->arena, "%s/.debug", home);
	if (folder)
		search_try_build_id_in(search, (struct debug_folder){NULL, folder},
				       strcmp(path, "[vdso]") == 0 ? "/vdso" : "/elf");
}

static struct dwfind_error *not_found(struct file_search *search, const char *root,
				      const char *path)
{
	if (search->rejection)
		return error_new(DWFIND_ERROR_MISSING_FILE, "%s", search->rejection);
	if (ends_with(path, DELETED_MARK))
		return error_suggest(error_new(DWFIND_ERROR_MISSING_FILE,
					       "it was deleted or replaced while in use"),
				     REMEDY(NAME_PROGRAM, NULL));
	return error_suggest(error_new(DWFIND_ERROR_MISSING_FILE, "%s is not %s%s; copy it there",
				       path, root ? "under " : "on this machine", root ?: ""),
			     REMEDY(SET_SYSROOT, NULL));
}

/* A copy goes by the name of the original, and its debug file may lie beside either. */
static struct dwfind_error *name_copy(struct image *image, const char *path)
{
	const char *folder = path_folder(&image->arena, image->file->path);
	TRY_ALLOC(folder && (image->debug_hint = arena_printf(&image->arena, "%s/debug", folder)));
	TRY_ALLOC(image->path = image->inner_path = arena_strdup(&image->arena, path));
	return NULL;
}

struct dwfind_error *image_open_recorded(struct dwfind_context *context, const char *path,
					 struct bytes build_id, struct image **opened)
{
	AUTO_SEARCH struct file_search search = {.context = context, .build_id = build_id};
	const char *root;
	TRY(context_root(context, &search.arena, &root));
	TRY(search_set_debug_folders(&search, root, NULL));
	if (path[0] != '[')
		search_try(&search, root, "%s", path);
	/* A package may have put the same build back, which only a build ID can show. */
	if (build_id.size && ends_with(path, DELETED_MARK))
		search_try(&search, root, "%.*s", (int)(strlen(path) - strlen(DELETED_MARK)), path);
	bool is_copy = !search.found;
	search_try_build_id(&search, "");
	try_perf_cache(&search, path);
	search_try_debuginfod(&search, FETCH_EXECUTABLE, path);
	TRY(search_status(&search));
	if (!search.found)
		return not_found(&search, root, path);

	AUTO_IMAGE struct image *image = NULL;
	TRY(image_adopt(context, root, TAKE(search.found), &image));
	if (is_copy)
		TRY(name_copy(image, path));
	*opened = TAKE(image);
	return NULL;
}

struct dwfind_error *image_open_kallsyms(struct dwfind_context *context, char *text,
					 struct image **image)
{
	struct elf_file *file;
	TRY(kallsyms_to_file("the recorded kallsyms", text, &file));
	TRY(image_adopt(context, NULL, file, image));
	(*image)->missing =
		error_suggest(error_new(DWFIND_ERROR_MISSING_FILE,
					"the recorded kallsyms has only the kernel's names"),
			      REMEDY(NAME_KERNEL, NULL));
	return NULL;
}
