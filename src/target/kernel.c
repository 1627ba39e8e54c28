/* Opening a kernel: the one that is named, or the one that runs. */
#include "target/kernel_package.h"
#include "target/running_kernel.h"
#include "target/target_private.h"

static void try_kernel_places(struct file_search *search, const char *root, const char *release)
{
	VECTOR_FOREACH(debug, &search->debug_folders) {
		/* Debian and Ubuntu, then Fedora. */
		search_try(search, debug->root, "%s/boot/vmlinux-%s", debug->path, release);
		search_try(search, debug->root, "%s/lib/modules/%s/vmlinux", debug->path, release);
	}
	search_try(search, root, "/boot/vmlinux-%s", release);
	search_try(search, root, "/lib/modules/%s/build/vmlinux", release);
	if (search->build_id.size == 0)
		return;
	/* These names say nothing of the release, so only a build ID can vouch for them. */
	VECTOR_FOREACH(folder, &search->context->debug_dirs)
		search_try(search, NULL, "%s/vmlinux", *folder);
	search_try(search, NULL, "./vmlinux");
	search_try_build_id(search, ".debug");
	search_try_debuginfod(search, FETCH_DEBUGINFO, "vmlinux");
}

static struct dwfind_error *missing_kernel(struct file_search *search, const char *release)
{
	const struct dwfind_remedy remedies = {REMEDY(NAME_KERNEL, NULL),
					       DWFIND_REMEDY_ADD_DEBUG_DIR, NULL};
	return advise_kernel_package(
		search, release, &remedies,
		error_new(DWFIND_ERROR_MISSING_FILE,
			  "found no vmlinux with debuginfo for the running kernel, %s", release));
}

/* The caller knows better than a guess from the file's sections. */
static struct dwfind_error *target_of_kernel(struct image *image, enum target_origin origin,
					     struct dwfind_target **target)
{
	if (image->kind == IMAGE_PROGRAM)
		image->kind = IMAGE_KERNEL;
	return target_of_image(image, origin, target);
}

static struct dwfind_error *open_running_kernel(struct dwfind_context *context,
						struct dwfind_target **target)
{
	AUTO_SEARCH struct file_search search = {.context = context, .wants_dwarf = true};
	const char *root, *release = running_kernel_release(&search.arena);
	TRY_ALLOC(release);
	TRY(context_root(context, &search.arena, &root));
	TRY(running_build_id(&search.arena, NULL, &search.build_id));
	TRY(search_set_debug_folders(&search, root, NULL));
	try_kernel_places(&search, root, release);
	TRY(search_status(&search));
	if (search.found && search.build_id.size == 0)
		context_warn(
			context,
			"the running kernel shows no build ID, so %s may be from another build",
			search.found->path);

	AUTO_ERROR struct dwfind_error *missing =
		search.is_over ? NULL : missing_kernel(&search, release);
	bool is_stand_in = !search.found;
	AUTO_ERROR struct dwfind_error *hidden =
		search.found ? NULL : running_kernel_symbols(context, &search.found);
	if (hidden)
		return error_suggest(
			error_add_line(TAKE(missing), "%s", dwfind_error_message(hidden)),
			REMEDY(NAME_KERNEL, NULL));
	context_detail(context, "the running kernel is read from %s", search.found->path);
	struct image *image;
	TRY(image_adopt(context, root, TAKE(search.found), &image));
	image->missing = TAKE(missing);
	image->is_running = true;
	image->is_stand_in = is_stand_in;
	return target_of_kernel(image, TARGET_RUNNING_KERNEL, target);
}

struct dwfind_error *dwfind_target_open_kernel(struct dwfind_context *context, const char *path,
					       struct dwfind_target **target)
{
	if (!path)
		return open_running_kernel(context, target);
	struct image *image;
	TRY(image_open(context, path, &image));
	return target_of_kernel(image, TARGET_FILE, target);
}
