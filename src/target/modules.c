/* Finding a kernel's modules by name. */
#include "base/symbol_spelling.h"
#include "target/banner.h"
#include "target/kernel_package.h"
#include "target/relocatable.h"
#include "target/root.h"
#include "target/running_kernel.h"
#include "target/symbol_table.h"
#include "target/target_private.h"

#include <fnmatch.h>
#include <fts.h>

static bool is_module_file_name(const char *name)
{
	return ends_with(name, ".ko") || fnmatch("*.ko.*z", name, 0) == 0 ||
	       ends_with(name, ".ko.zst") || ends_with(name, ".ko.debug");
}

/* The kernel takes '-' and '_' for the same. A file's name has its endings after that. */
static bool is_name_of_module(const char *name, const char *file_name)
{
	for (; *name; name++, file_name++) {
		if (*name != *file_name &&
		    !(strchr("-_", *name) && *file_name && strchr("-_", *file_name)))
			return false;
	}
	return *file_name == '.' || *file_name == '\0';
}

/* As for depmod, a module in "updates" overrides the one that came with the kernel. */
static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return ORDER(strcmp((*a)->fts_name, "updates") != 0, strcmp((*b)->fts_name, "updates") != 0)
		       ?: strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A module by its name, or else the first that defines a function. */
struct wanted_module {
	const char *name;
	const char *function;
};

static bool defines_function(const char *path, const char *function)
{
	AUTO_ELF_FILE struct elf_file *file = NULL;
	CLEANUP(symbol_table_release) struct symbol_table table = {0};
	AUTO_ERROR struct dwfind_error *error =
		elf_file_open(path, &file) ?: symbol_table_open(file, SHT_SYMTAB, &table);
	if (error || !table.count ||
	    !memmem(table.strings.data, table.strings.size, function, strlen(function)))
		return false;
	for (size_t i = 0; i < table.count; i++) {
		struct symbol_entry entry = symbol_table_entry(&table, i);
		if (GELF_ST_TYPE(entry.info) == STT_FUNC && entry.section != SHN_UNDEF &&
		    is_made_from(symbol_table_name(&table, &entry), function))
			return true;
	}
	return false;
}

/* To inflate every module of a kernel would take too long. */
static bool is_wanted(struct wanted_module wanted, const FTSENT *entry)
{
	const char *file_name = entry->fts_name;
	if (wanted.name)
		return is_name_of_module(wanted.name, file_name) && is_module_file_name(file_name);
	return (ends_with(file_name, ".ko") || ends_with(file_name, ".ko.debug")) &&
	       defines_function(entry->fts_path, wanted.function);
}

static struct dwfind_error *try_tree(struct file_search *search, const char *path,
				     struct wanted_module wanted)
{
	TRY_ALLOC(path);
	if (search->is_over || !search_is_new(search, path))
		return NULL;
	char *paths[] = {arena_strdup(&search->arena, path), NULL};
	TRY_ALLOC(paths[0]);
	FTS *walk = fts_open(paths, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT,
			     compare_entries);
	for (const FTSENT *entry; walk && !search->is_over && (entry = fts_read(walk));) {
		if (is_wanted(wanted, entry))
			search_try(search, NULL, "%s", entry->fts_path);
	}
	if (walk)
		fts_close(walk);
	text_printf(&search->tried, "\n  %s/", path);
	return NULL;
}

static struct dwfind_error *try_release_tree(struct file_search *search, struct debug_folder base,
					     const char *release, struct wanted_module wanted)
{
	const char *folder = arena_printf(&search->arena, "%s/lib/modules", base.path);
	TRY_ALLOC(folder);
	return try_tree(search, root_resolve_in(&search->arena, base.root, folder, release),
			wanted);
}

static struct dwfind_error *try_build_tree(struct file_search *search, const char *folder,
					   struct wanted_module wanted)
{
	TRY_ALLOC(folder);
	const char *list = root_resolve_in(&search->arena, NULL, folder, "modules.order");
	TRY_ALLOC(list);
	return path_exists(list) ? try_tree(search, folder, wanted) : NULL;
}

static struct dwfind_error *release_of(struct image *kernel, struct arena *arena,
				       const char **release)
{
	TRY(kernel_banner_release(kernel, arena, release));
	if (*release)
		return NULL;
	const char *file_name = path_last_component(kernel->path);
	const char *start = path_last_component(path_folder(arena, kernel->probe_path) ?: "");
	if (starts_with(file_name, "vmlinux-"))
		start = file_name + strlen("vmlinux-");
	TRY_ALLOC(*release = arena_strndup(arena, start, strcspn(start, " /")));
	return NULL;
}

/* What lies beside a vmlinux is surely of its build, which this machine's modules may not be. */
static struct dwfind_error *try_places_of(struct file_search *search, const char *root,
					  const struct image *kernel, const char *release,
					  struct wanted_module wanted)
{
	const char *path = path_canonical(&search->arena, kernel->file->path);
	TRY_ALLOC(path);
	TRY(search_set_debug_folders(search, root, path));
	TRY(try_build_tree(search, path_folder(&search->arena, path), wanted));
	VECTOR_FOREACH(debug, &search->debug_folders) {
		bool is_system = strcmp(debug->path, SYSTEM_DEBUG_FOLDER) == 0;
		/* No build ID is at hand to show that this machine's modules suit a sysroot. */
		if (is_system && root && !debug->root)
			continue;
		/* An installed module has its code, which a debug file may lack. */
		if (is_system)
			TRY(try_release_tree(search, (struct debug_folder){debug->root, ""},
					     release, wanted));
		TRY(try_release_tree(search, *debug, release, wanted));
	}
	return NULL;
}

static struct dwfind_error *try_running_places(struct file_search *search, const char *root,
					       const char *release, const char *name)
{
	struct wanted_module wanted = {.name = name};
	TRY(running_build_id(&search->arena, name, &search->build_id));
	TRY(search_set_debug_folders(search, root, NULL));
	TRY(try_release_tree(search, (struct debug_folder){root, ""}, release, wanted));
	VECTOR_FOREACH(debug, &search->debug_folders)
		TRY(try_release_tree(search, *debug, release, wanted));
	const char *build = arena_printf(&search->arena, "/lib/modules/%s/build", release);
	TRY_ALLOC(build);
	TRY(try_build_tree(search, root_resolve(&search->arena, root, build), wanted));
	search_try_build_id(search, ".debug");
	search_try_debuginfod(search, FETCH_DEBUGINFO, name);
	return NULL;
}

static struct dwfind_error *open_stand_in(struct file_search *search, const char *root,
					  const char *release, const char *name,
					  struct image **opened)
{
	AUTO_ERROR struct dwfind_error *missing =
		advise_kernel_package(search, release, REMEDY(ADD_DEBUG_DIR, NULL),
				      error_new(DWFIND_ERROR_MISSING_FILE,
						"found no file of the loaded module %s", name));
	struct elf_file *file;
	AUTO_ERROR struct dwfind_error *hidden =
		running_module_symbols(search->context, name, &file);
	if (hidden)
		return error_add_line(TAKE(missing), "%s", dwfind_error_message(hidden));
	AUTO_IMAGE struct image *module = NULL;
	TRY(image_adopt(search->context, root, file, &module));
	TRY_ALLOC(module->module_name = arena_strdup(&module->arena, name));
	module->missing = TAKE(missing);
	module->is_running = module->is_stand_in = true;
	*opened = TAKE(module);
	return NULL;
}

/* With no `kernel`, it is a module of the running one. */
static struct dwfind_error *open_by_name(struct dwfind_context *context, struct image *kernel,
					 const char *name, struct image **module)
{
	AUTO_SEARCH struct file_search search = {.context = context};
	const char *root, *release;
	TRY(context_root(context, &search.arena, &root));
	TRY_ALLOC(name = module_name_from_path(name, &search.arena));
	if (kernel) {
		TRY(release_of(kernel, &search.arena, &release));
		TRY(try_places_of(&search, root, kernel, release,
				  (struct wanted_module){.name = name}));
	} else {
		TRY_ALLOC(release = running_kernel_release(&search.arena));
		TRY(try_running_places(&search, root, release, name));
	}
	VECTOR_FOREACH(folder, &context->debug_dirs)
		search_try(&search, NULL, "%s/%s.ko", *folder, name);
	TRY(search_status(&search));
	bool is_running = true;
	if (kernel && !search.found)
		TRY(image_is_running(kernel, &is_running));
	if (!search.found && is_running && running_kernel_has_module(name))
		return open_stand_in(&search, root, release, name, module);
	if (!search.found) {
		struct dwfind_error *error =
			error_new(DWFIND_ERROR_UNREADABLE, "found no module %s for the kernel %s",
				  name, release);
		return error_add_line(search_add_tried(&search, error),
				      "name its .ko file; or, if it is built into the kernel, ask "
				      "the kernel itself");
	}
	context_detail(context, "the module %s is %s", name, search.found->path);
	return image_adopt(context, root, TAKE(search.found), module);
}

static bool names_a_file(const char *name)
{
	return strchr(name, '/') || is_module_file_name(name) ||
	       (strchr(name, '.') && path_is_file(name));
}

static struct dwfind_error *require_module(const struct image *image)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is set unless opening failed. */
	if (image->kind == IMAGE_MODULE)
		return NULL;
	return error_new(DWFIND_ERROR_UNREADABLE, "%s is not a kernel module: it is a linked file",
			 image->path);
}

static struct dwfind_error *open_module(struct dwfind_context *context, const char *name,
					const char *vmlinux, struct image **module)
{
	if (names_a_file(name))
		return image_open(context, name, module);
	AUTO_IMAGE struct image *kernel = NULL;
	if (vmlinux)
		TRY(image_open(context, vmlinux, &kernel));
	return open_by_name(context, kernel, name, module);
}

struct dwfind_error *dwfind_target_open_module(struct dwfind_context *context, const char *name,
					       const char *vmlinux, struct dwfind_target **target)
{
	AUTO_IMAGE struct image *module = NULL;
	TRY(open_module(context, name, vmlinux, &module));
	TRY(require_module(module));
	if (vmlinux)
		TRY_ALLOC(module->kernel_path = arena_strdup(&module->arena, vmlinux));
	return target_of_image(TAKE(module), TARGET_FILE, target);
}

static struct image *opened_module(const struct dwfind_target *target, const char *name)
{
	struct image *first = target_image(target, 0);
	if (first->kind == IMAGE_MODULE && is_name_of_module(name, first->module_name))
		return first;
	VECTOR_FOREACH(module, &target->modules) {
		if (is_name_of_module(name, (*module)->module_name ?: ""))
			return *module;
	}
	return NULL;
}

struct dwfind_error *target_module(struct dwfind_target *target, const char *name,
				   struct image **module)
{
	if ((*module = opened_module(target, name)))
		return NULL;
	struct image *kernel = target_image(target, 0);
	if (kernel->kind != IMAGE_KERNEL)
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "%s is not a kernel, so it has no module %s", kernel->path, name);
	TRY(VECTOR_RESERVE(&target->modules, 1));
	TRY(open_by_name(target->context, target->origin == TARGET_RUNNING_KERNEL ? NULL : kernel,
			 name, module));
	(*module)->kernel = kernel;
	(*module)->kernel_path = target->origin == TARGET_RUNNING_KERNEL ? NULL : kernel->path;
	target->modules.items[target->modules.count++] = *module;
	return NULL;
}

struct dwfind_error *dwfind_target_add_module(struct dwfind_target *target, const char *name)
{
	struct image *first = target_image(target, 0);
	if (first->kind == IMAGE_PROGRAM)
		return error_suggest(
			error_new(DWFIND_ERROR_USAGE, "%s is no kernel or module", first->path),
			REMEDY(NAME_KERNEL, NULL));
	struct image *found;
	if (first->kind == IMAGE_KERNEL && !names_a_file(name))
		return target_module(target, name, &found);
	AUTO_IMAGE struct image *module = NULL;
	TRY(open_module(target->context, name, NULL, &module));
	TRY(require_module(module));
	found = opened_module(target, module->module_name ?: "");
	if (found && strcmp(found->path, module->path) != 0)
		return error_new(DWFIND_ERROR_USAGE, "%s and %s are both the module %s",
				 found->path, module->path, module->module_name);
	TRY(VECTOR_RESERVE(&target->modules, 1));
	target->modules.items[target->modules.count++] = TAKE(module);
	return NULL;
}

struct image *target_opened_module(const struct dwfind_target *target, size_t index)
{
	return index < target->modules.count ? target->modules.items[index] : NULL;
}

struct dwfind_error *find_module_defining(struct image *kernel, const char *function,
					  struct arena *arena, const char **module)
{
	AUTO_SEARCH struct file_search search = {.context = kernel->context};
	const char *release;
	TRY(release_of(kernel, &search.arena, &release));
	TRY(try_places_of(&search, kernel->root, kernel, release,
			  (struct wanted_module){.function = function}));
	*module = NULL;
	if (search.found)
		TRY_ALLOC(*module = module_name_from_path(search.found->path, arena));
	return search_status(&search);
}
