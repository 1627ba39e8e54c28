/* Opening the file that a user names, by path or by bare name. */
#include "target/loader.h"
#include "target/target_private.h"

static struct dwfind_error *open_bare_name(struct dwfind_context *context, const char *root,
					   const char *name, struct image **image)
{
	struct elf_file *file;
	TRY(find_program_or_library(root, name, &file));
	if (!file)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "cannot open %s: no such file, program or library%s%s", name,
				 root ? " under " : "", root ?: "");
	context_detail(context, "%s is %s", name, file->path);
	return image_adopt(context, root, file, image);
}

struct dwfind_error *image_open_in_root(struct dwfind_context *context, const char *root,
					const char *name, struct image **image)
{
	if (name[0] != '\0' && !strchr(name, '/'))
		return open_bare_name(context, root, name, image);
	AUTO_ARENA struct arena arena = {0};
	const char *path = root_resolve(&arena, root, name);
	TRY_ALLOC(path);
	return image_open_in(context, root, path, image);
}

/* With a sysroot, a path may be that machine's, or lead to a file here, inside the root or not. */
static struct dwfind_error *open_path(struct dwfind_context *context, const char *root,
				      const char *path, struct image **image)
{
	if (!root)
		return image_open_in(context, root, path, image);
	AUTO_ARENA struct arena arena = {0};
	const char *folder = path_folder(&arena, path);
	TRY_ALLOC(folder && (folder = path_canonical(&arena, folder)));
	const char *here = arena_printf(&arena, "%s/%s", folder, path_last_component(path));
	const char *there = root_resolve(&arena, root, path);
	TRY_ALLOC(here && there);
	if (root_inner_path(root, here))
		return image_open_in_root(context, root, root_inner_path(root, here), image);
	if (!path_exists(path) || (path[0] == '/' && path_exists(there)))
		return image_open_in(context, root, there, image);
	if (path[0] == '/')
		context_note(context, "%s is not in the sysroot, so this machine's file is used",
			     path);
	return image_open_in(context, root, path, image);
}

struct dwfind_error *image_open(struct dwfind_context *context, const char *path,
				struct image **image)
{
	AUTO_ARENA struct arena arena = {0};
	const char *root;
	TRY(context_root(context, &arena, &root));
	return open_path(context, root, path, image);
}

static struct dwfind_error *open_name(struct dwfind_context *context, const char *name,
				      struct image **image)
{
	if (name[0] == '\0')
		return error_new(DWFIND_ERROR_USAGE, "the name of the target is empty");
	if (strchr(name, '/') || path_is_file(name))
		return image_open(context, name, image);
	AUTO_ARENA struct arena arena = {0};
	const char *root;
	TRY(context_root(context, &arena, &root));
	AUTO_ERROR struct dwfind_error *error = open_bare_name(context, root, name, image);
	/* A folder here does not hide a program, but it explains a failure better. */
	return error && path_exists(name) ? image_open(context, name, image) : TAKE(error);
}

struct dwfind_error *dwfind_target_open(struct dwfind_context *context, const char *name,
					struct dwfind_target **target)
{
	struct image *image = NULL;
	TRY(open_name(context, name, &image));
	return target_of_image(image, TARGET_FILE, target);
}
