/* Opening targets that are named by their file. */
#include "target/debug_file.h"
#include "target/target_private.h"

static struct dwfind_error *needs_file(void)
{
	return error_new(DWFIND_ERROR_USAGE, "name the target by its file");
}

struct dwfind_error *dwfind_target_open(struct dwfind_context *context, const char *name,
					struct dwfind_target **target)
{
	struct image *image;
	TRY(image_open(context, name, &image));
	return target_of_image(image, target);
}

struct dwfind_error *dwfind_target_open_kernel(struct dwfind_context *context, const char *path,
					       struct dwfind_target **target)
{
	if (!path)
		return needs_file();
	TRY(dwfind_target_open(context, path, target));
	if (target_image(*target, 0)->kind == IMAGE_PROGRAM)
		target_image(*target, 0)->kind = IMAGE_KERNEL;
	return NULL;
}

struct dwfind_error *dwfind_target_open_module(struct dwfind_context *context, const char *name,
					       const char *vmlinux, struct dwfind_target **target)
{
	(void)vmlinux;
	return dwfind_target_open(context, name, target);
}

struct dwfind_error *dwfind_target_open_process(struct dwfind_context *context, pid_t pid,
						const char *only, struct dwfind_target **target)
{
	(void)context, (void)pid, (void)only, (void)target;
	return needs_file();
}

struct dwfind_error *dwfind_target_open_in_root_of(struct dwfind_context *context, pid_t pid,
						   const char *name, struct dwfind_target **target)
{
	return dwfind_target_open_process(context, pid, name, target);
}

struct dwfind_error *image_open_recorded(struct dwfind_context *context, const char *path,
					 struct bytes build_id, struct image **image)
{
	(void)build_id;
	return image_open(context, path, image);
}

struct dwfind_error *target_module(struct dwfind_target *target, const char *name,
				   struct image **module)
{
	(void)target, (void)name, (void)module;
	return needs_file();
}

char *image_provider_of(struct image *image, const char *name, bool *is_imported)
{
	(void)image, (void)name;
	*is_imported = false;
	return NULL;
}

char *image_fetch_source(struct image *image, const char *recorded_path)
{
	(void)image, (void)recorded_path;
	return NULL;
}
