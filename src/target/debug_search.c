#include "target/debug_search.h"

#include "target/debug_links.h"
#include "target/file_search.h"
#include "target/kernel_package.h"
#include "target/relocatable.h"
#include "target/root.h"

struct separate_file {
	struct elf_file *file;	      /* NULL where none was found. */
	struct dwfind_error *missing; /* NULL where `file` has DWARF. */
};

static struct dwfind_error *lacks_debuginfo(const struct image *image, struct file_search *search)
{
	const char *release;
	TRY_ALLOC(release = image_module_release(image, &search->arena));
	const struct dwfind_remedy *remedy = REMEDY(ADD_DEBUG_DIR, NULL);
	struct dwfind_error *error =
		error_new(DWFIND_ERROR_MISSING_FILE, "%s has no debuginfo", image->path);
	if (image->kind != IMAGE_PROGRAM && !image_is_plain_object(image))
		return advise_kernel_package(search, release, remedy, error);
	const char *advice =
		image->kind == IMAGE_PROGRAM
			? "install its debuginfo package (NAME-dbgsym or NAME-dbg on Debian and "
			  "Ubuntu, NAME-debuginfo on Fedora), build it with -g, or set "
			  "DEBUGINFOD_URLS"
			: "compile it with -g and no -flto";
	return error_suggest(error_add_line(search_add_tried(search, error), "%s", advice), remedy);
}

/* A debug folder mirrors the installed tree, often as it was before /lib moved into /usr. */
static void try_mirrors(struct file_search *search, const char *folder, const char *name,
			const char *suffix)
{
	VECTOR_FOREACH(debug, &search->debug_folders) {
		const char *inner = root_inner_path(debug->root, folder) ?: folder;
		search_try(search, debug->root, "%s%s/%s%s", debug->path, inner, name, suffix);
		if (starts_with(inner, "/usr/lib") || starts_with(inner, "/usr/bin") ||
		    starts_with(inner, "/usr/sbin"))
			search_try(search, debug->root, "%s%s/%s%s", debug->path,
				   inner + strlen("/usr"), name, suffix);
	}
}

static void try_link(struct file_search *search, const struct image *image, const char *folder,
		     const char *link)
{
	const char *root = image->inner_path ? image->root : NULL;
	if (strcmp(link, path_last_component(image->file->path)) != 0)
		search_try(search, root, "%s/%s", folder, link);
	search_try(search, root, "%s/.debug/%s", folder, link);
	VECTOR_FOREACH(user_folder, &search->context->debug_dirs)
		search_try(search, NULL, "%s/%s", *user_folder, link);
	try_mirrors(search, folder, link, "");
}

/* Only a build ID can vouch for a file that nothing links to. */
static struct dwfind_error *try_own_name(struct file_search *search, const struct image *image,
					 const char *folder, const char *name)
{
	const char *compressed = image->kind == IMAGE_MODULE ? strstr(name, ".ko.") : NULL;
	if (compressed)
		TRY_ALLOC(name = arena_strndup(&search->arena, name,
					       (size_t)(compressed - name) + strlen(".ko")));
	VECTOR_FOREACH(user_folder, &search->context->debug_dirs) {
		search_try(search, NULL, "%s/%s.debug", *user_folder, name);
		search_try(search, NULL, "%s/%s", *user_folder, name);
	}
	try_mirrors(search, folder, name, ".debug");
	if (image->kind != IMAGE_PROGRAM)
		try_mirrors(search, folder, name, "");
	return NULL;
}

static struct dwfind_error *try_all_places(struct file_search *search, const struct image *image,
					   const char *link)
{
	const char *path = image->inner_path ?: image->probe_path;
	const char *folder = path_folder(&search->arena, path);
	TRY_ALLOC(folder);
	TRY(search_set_debug_folders(search, image->root, image->file->path));
	search_try_build_id(search, ".debug");
	if (link)
		try_link(search, image, folder, link);
	if (search->build_id.size > 0 && path[0] == '/')
		TRY(try_own_name(search, image, folder, path_last_component(path)));
	if (search->build_id.size > 0 && image->debug_hint)
		search_try(search, NULL, "%s", image->debug_hint);
	search_try_debuginfod(search, FETCH_DEBUGINFO, image->path);
	return search_status(search);
}

static struct dwfind_error *find_separate(struct image *image, struct separate_file *separate)
{
	if (image->missing) {
		separate->missing = error_copy(image->missing);
		return NULL;
	}
	uint32_t crc;
	const char *link = debug_link(image->file, &crc);
	AUTO_SEARCH struct file_search search = {.context = image->context,
						 .build_id = image->file->build_id,
						 .crc = link ? &crc : NULL,
						 .stripped = image->file,
						 .wants_dwarf = true};
	TRY(try_all_places(&search, image, link));
	separate->file = TAKE(search.found);
	if (!search.is_over)
		separate->missing = lacks_debuginfo(image, &search);
	if (!separate->file)
		return NULL;
	context_detail(image->context, "the debug file of %s is %s", image->path,
		       separate->file->path);
	return image->kind == IMAGE_MODULE ? relocatable_copy_layout(separate->file, image->file)
					   : NULL;
}

static void destroy_separate(void *value)
{
	struct separate_file *separate = value;
	elf_file_release(&separate->file);
	dwfind_error_free(separate->missing);
	free(separate);
}

static struct dwfind_error *create_separate(struct image *image, void **value)
{
	TRY_ALLOC(*value = calloc(1, sizeof(struct separate_file)));
	if (elf_file_has_debug_section(image->file, "info"))
		return NULL;
	struct dwfind_error *error = find_separate(image, *value);
	if (error)
		destroy_separate(*value);
	return error;
}

static struct dwfind_error *best_file(struct image *image, struct elf_file **file,
				      const struct dwfind_error **missing)
{
	static const struct image_extra kind = {create_separate, destroy_separate};
	void *value;
	TRY(image_extra(image, &kind, &value));
	const struct separate_file *separate = value;
	*file = separate->file ?: image->file;
	*missing = separate->missing;
	return NULL;
}

struct dwfind_error *image_dwarf_file(struct image *image, struct elf_file **file)
{
	const struct dwfind_error *missing;
	TRY(best_file(image, file, &missing));
	return missing ? error_copy(missing) : NULL;
}

struct dwfind_error *image_fullest_file(struct image *image, struct elf_file **file)
{
	const struct dwfind_error *missing;
	return best_file(image, file, &missing);
}

static struct dwfind_error *try_recorded_dwz(struct file_search *search,
					     const struct elf_file *user, const char *path)
{
	if (path[0] == '/') {
		VECTOR_FOREACH(debug, &search->debug_folders)
			search_try(search, debug->root, "%s", path);
	}
	const char *real = path_canonical(&search->arena, user->path);
	const char *folder = real ? path_folder(&search->arena, real) : NULL;
	TRY_ALLOC(folder);
	search_try(search, NULL, "%s/%s", folder,
		   path[0] == '/' ? path_last_component(path) : path);

	const char *tail = strstr(path, "/.dwz/");
	VECTOR_FOREACH(user_folder, &search->context->debug_dirs)
		search_try(search, NULL, "%s/%s", *user_folder,
			   tail ? tail + 1 : path_last_component(path));
	return NULL;
}

struct dwfind_error *find_dwz_file(const struct image *image, const struct elf_file *user,
				   const char **recorded_path, struct elf_file **dwz)
{
	AUTO_SEARCH struct file_search search = {.context = image->context};
	*dwz = NULL;
	const char *path = *recorded_path = dwz_link(user, &search.build_id);
	if (!path)
		return NULL;
	TRY(search_set_debug_folders(&search, image->root, user->path));
	TRY(try_recorded_dwz(&search, user, path));
	search_try_build_id(&search, ".debug");
	search_try_debuginfod(&search, FETCH_DEBUGINFO, path);
	TRY(search_status(&search));
	if (!search.found) {
		struct dwfind_error *missing = error_new(
			DWFIND_ERROR_MISSING_FILE,
			"a part of the debuginfo of %s is in the dwz file %s, which is missing",
			image->path, path);
		return error_suggest(
			error_add_line(
				search_add_tried(&search, missing),
				"install the whole debuginfo package, or set DEBUGINFOD_URLS"),
			REMEDY(ADD_DEBUG_DIR, NULL));
	}
	context_detail(image->context, "the dwz file of %s is %s", image->path, search.found->path);
	*dwz = TAKE(search.found);
	return NULL;
}
