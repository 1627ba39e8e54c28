#include "stack/modules.h"

#include "arch/frames.h"
#include "base/path.h"
#include "base/text.h"
#include "stack/vdso.h"
#include "target/addresses.h"
#include "target/banner.h"
#include "target/running_kernel.h"
#include "target/symbols.h"

#include <gelf.h>

void modules_release(struct modules *modules)
{
	VECTOR_FOREACH(item, &modules->all) {
		struct module *module = *item;
		if (module->owns_image)
			image_close(module->image);
		dwfind_error_free(module->error);
		map_release(&module->places);
		jit_map_release(&module->jit);
	}
	vector_release(&modules->all);
	map_release(&modules->by_key);
	map_release(&modules->jit_by_pid);
	dwfind_target_close(modules->program);
	dwfind_target_close(modules->kernel);
	dwfind_target_close(modules->running_kernel);
	arena_release(&modules->arena);
}

enum module_kind module_kind_of(const char *path)
{
	if (starts_with(path, "[vdso"))
		return MODULE_VDSO;
	return is_anonymous_path(path) ? MODULE_ANONYMOUS : MODULE_FILE;
}

struct dwfind_error *modules_get(struct modules *modules, enum module_kind kind, const char *path,
				 struct bytes build_id, struct module **module)
{
	AUTO_TEXT struct text key = {0};
	text_printf(&key, "%d ", kind);
	text_append_hex(&key, build_id);
	text_printf(&key, " %s", path);
	TRY_ALLOC(!key.failed);
	*module = map_get_string(&modules->by_key, text_string(&key));
	if (*module)
		return NULL;

	struct arena *arena = &modules->arena;
	const char *kept_key;
	TRY_ALLOC(kept_key = text_finish(&key, arena));
	TRY_ALLOC(*module = ARENA_NEW(arena, struct module, 1));
	TRY_ALLOC((*module)->path = arena_strdup(arena, path));
	if (build_id.size)
		TRY_ALLOC((*module)->build_id.data =
				  arena_copy(arena, build_id.data, build_id.size, 1));
	(*module)->build_id.size = build_id.size;
	(*module)->kind = kind;
	TRY(VECTOR_PUSH(&modules->all, *module));
	return map_put_string(&modules->by_key, kept_key, *module);
}

static bool has_build_id_of(const struct module *module, const struct image *image)
{
	return is_same_build(module->build_id, image_build_id(image));
}

/* A separate debug file has the build ID of its program, but none of the bytes. */
static bool has_code(const struct image *image)
{
	const struct section *text = image_section_named(image, ".text");
	return !text || image_bytes_at(image, text->address).size > 0;
}

struct dwfind_error *module_use_target(struct module *module, struct dwfind_target *target)
{
	struct image *image = target_image(target, 0);
	if (module->build_id.size && !has_build_id_of(module, image)) {
		AUTO_ARENA struct arena arena = {0};
		const char *wanted;
		TRY_ALLOC(wanted = bytes_in_hex(&arena, module->build_id));
		return error_new(DWFIND_ERROR_MISSING_FILE,
				 "%s is not the %s that ran, whose build ID is %s",
				 image_path(image), module->path, wanted);
	}
	if (!image_arch(image))
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "%s is for a machine that dwfind does not know",
				 image_path(image));
	if (module->kind == MODULE_FILE && !has_code(image))
		return error_suggest(
			error_new(DWFIND_ERROR_MISSING_FILE,
				  "%s holds no code; give the program, not its debug file",
				  image_path(image)),
			REMEDY(ADD_DEBUG_DIR, NULL));
	module->image = image;
	module->was_opened = true;
	return NULL;
}

static struct dwfind_error *check_release(const struct modules *modules)
{
	AUTO_ARENA struct arena arena = {0};
	struct image *kernel = target_image(modules->kernel, 0);
	const char *release;
	TRY(kernel_banner_release(kernel, &arena, &release));
	if (!modules->release || !release) {
		context_note(modules->context,
			     "the recording has no build ID for its kernel, so nothing proves that "
			     "%s is the build that ran",
			     image_path(kernel));
		return NULL;
	}
	if (strcmp(release, modules->release) == 0)
		return NULL;
	return error_new(DWFIND_ERROR_MISSING_FILE,
			 "it was recorded on Linux %s, but %s is Linux %s", modules->release,
			 image_path(kernel), release);
}

struct dwfind_error *module_use_kernel(struct modules *modules, struct module *module)
{
	if (!module->build_id.size)
		TRY(check_release(modules));
	return module_use_target(module, modules->kernel);
}

struct dwfind_error *module_settle(struct module *module, struct dwfind_error *error)
{
	module->was_opened = true;
	if (!error)
		return NULL;
	if (module->owns_image)
		image_close(module->image);
	module->image = NULL;
	module->owns_image = false;
	if (error_is_no_memory(error))
		return error;
	module->error = error;
	return NULL;
}

static struct dwfind_error *check_machine(const struct modules *modules,
					  const struct module *module)
{
	const struct arch *arch = image_arch(module->image);
	if (!arch)
		return error_new(DWFIND_ERROR_MISSING_FILE,
				 "%s is for a machine that dwfind does not know",
				 image_path(module->image));
	if (modules->arch ? arch != modules->arch
			  : modules->machine &&
				    arch_for_kernel(modules->machine, arch->address_size) != arch)
		return error_suggest(error_new(DWFIND_ERROR_MISSING_FILE, "%s is for %s",
					       image_path(module->image), arch->name),
				     REMEDY(SET_SYSROOT, NULL));
	return NULL;
}

static struct dwfind_error *open_memory(struct modules *modules, struct module *module,
					struct bytes contents)
{
	TRY(image_open_memory(modules->context, module->path, contents, &module->image));
	module->owns_image = true;
	return NULL;
}

struct dwfind_error *module_use_memory(struct modules *modules, struct module *module,
				       struct bytes contents)
{
	struct dwfind_error *error = open_memory(modules, module, contents);
	return module_settle(module, error ? error : check_machine(modules, module));
}

static struct dwfind_error *open_recorded(struct modules *modules, struct module *module)
{
	TRY(image_open_recorded(modules->context, module->path, module->build_id, &module->image));
	module->owns_image = true;
	return NULL;
}

/* Leaves the module with no image where `contents` are empty, or of another build. */
static struct dwfind_error *try_vdso(struct modules *modules, struct module *module,
				     struct bytes contents)
{
	if (!contents.size)
		return NULL;
	TRY(open_memory(modules, module, contents));
	if (module->build_id.size && !has_build_id_of(module, module->image)) {
		image_close(TAKE(module->image));
		module->owns_image = false;
	}
	return NULL;
}

struct dwfind_error *modules_are_of_running_kernel(struct modules *modules, bool *are)
{
	struct bytes running;
	const char *release;
	TRY(running_build_id(&modules->arena, NULL, &running));
	TRY_ALLOC(release = running_kernel_release(&modules->arena));
	const struct module *recorded = modules->recorded_kernel;
	if (running.size && recorded && recorded->build_id.size)
		*are = is_same_build(recorded->build_id, running);
	else
		*are = modules->release && strcmp(modules->release, release) == 0;
	return NULL;
}

/* Today's perf records no build ID for the vDSO, so that of its kernel has to do. */
static struct dwfind_error *open_vdso(struct modules *modules, struct module *module)
{
	bool is_compatible = strcmp(module->path, "[vdso32]") == 0;
	bool may_be_own = module->build_id.size > 0;
	if (!may_be_own && !is_compatible)
		TRY(modules_are_of_running_kernel(modules, &may_be_own));
	if (may_be_own)
		TRY(try_vdso(modules, module, own_vdso()));
	if (!module->image && modules->kernel) {
		struct bytes contents;
		if (!module->build_id.size &&
		    !(modules->recorded_kernel && modules->recorded_kernel->image))
			TRY(check_release(modules));
		TRY(vdso_in_kernel(target_image(modules->kernel, 0), is_compatible, &contents));
		TRY(try_vdso(modules, module, contents));
	}
	if (module->image)
		return NULL;
	if (module->build_id.size)
		return open_recorded(modules, module);
	return error_suggest(error_new(DWFIND_ERROR_MISSING_FILE,
				       "the input has neither its code nor its build ID"),
			     modules->kernel || !modules->release ? NULL
								  : REMEDY(NAME_KERNEL, NULL));
}

/* Addresses count from a symbol or a module's start, so another boot of that build will do. */
static struct dwfind_error *open_running_kernel(struct modules *modules)
{
	bool is_recorded = false;
	if (!modules->running_kernel && !modules->context->sysroot)
		TRY(modules_are_of_running_kernel(modules, &is_recorded));
	if (!is_recorded)
		return NULL;
	AUTO_ERROR struct dwfind_error *hidden =
		dwfind_target_open_kernel(modules->context, NULL, &modules->running_kernel);
	TRY(take_if_fatal(&hidden));
	if (hidden)
		return error_suggest(error_new(DWFIND_ERROR_MISSING_FILE,
					       "its vmlinux is not given, and /proc/kallsyms hides "
					       "its addresses; root may see them"),
				     REMEDY(NAME_KERNEL, NULL));
	if (!modules->recorded_kernel || !modules->recorded_kernel->build_id.size)
		context_note(modules->context,
			     "the recording has no build ID for its kernel, so only the release "
			     "shows that it is the one running here");
	return NULL;
}

static struct dwfind_error *open_kernel(struct modules *modules, struct module *module)
{
	if (!modules->kallsyms || !*modules->kallsyms) {
		TRY(open_running_kernel(modules));
		if (modules->running_kernel) {
			module->image = target_image(modules->running_kernel, 0);
			return NULL;
		}
		return error_suggest(
			error_new(DWFIND_ERROR_MISSING_FILE, "its vmlinux is not given"),
			REMEDY(NAME_KERNEL, NULL));
	}
	TRY(image_open_kallsyms(modules->context, TAKE(modules->kallsyms), &module->image));
	module->owns_image = true;
	return NULL;
}

static struct dwfind_error *open_in_process(struct modules *modules, struct module *module)
{
	struct mapped_file file;
	TRY(process_find_file(modules->process, module->mapping, &file));
	TRY(process_open_image(modules->context, modules->process, &file, &module->image));
	module->owns_image = true;
	return NULL;
}

static struct dwfind_error *open_file(struct modules *modules, struct module *module)
{
	if (module->mapping)
		return open_in_process(modules, module);
	if (modules->program) {
		struct image *program = target_image(modules->program, 0);
		bool has_its_name = strcmp(path_last_component(module->path),
					   path_last_component(image_path(program))) == 0;
		if (module->build_id.size ? has_build_id_of(module, program) : has_its_name)
			return module_use_target(module, modules->program);
	}
	return open_recorded(modules, module);
}

/* perf names a module by its file, or as "[name]". */
static struct dwfind_error *open_kernel_module(struct modules *modules, struct module *module)
{
	const char *start = path_last_component(module->path) + (*module->path == '[');
	AUTO_FREE char *name = strndup(start, strcspn(start, ".]"));
	TRY_ALLOC(name);
	AUTO_ERROR struct dwfind_error *hidden =
		modules->kernel ? NULL : open_running_kernel(modules);
	TRY(take_if_fatal(&hidden));
	struct dwfind_target *kernel = modules->kernel ?: modules->running_kernel;
	if (kernel) {
		struct image *image;
		AUTO_ERROR struct dwfind_error *error = target_module(kernel, name, &image);
		if (!error && (!module->build_id.size || has_build_id_of(module, image))) {
			module->image = image;
			return NULL;
		}
	}
	return open_recorded(modules, module);
}

static struct dwfind_error *open_image(struct modules *modules, struct module *module)
{
	switch (module->kind) {
	case MODULE_VDSO:
		return open_vdso(modules, module);
	case MODULE_KERNEL:
		return open_kernel(modules, module);
	case MODULE_KERNEL_MODULE:
		return open_kernel_module(modules, module);
	default:
		return open_file(modules, module);
	}
}

struct dwfind_error *module_open(struct modules *modules, struct module *module)
{
	if (module->was_opened || module->kind == MODULE_ANONYMOUS)
		return NULL;
	struct dwfind_error *error = open_image(modules, module);
	if (!error && module->kind != MODULE_KERNEL)
		error = check_machine(modules, module);
	return module_settle(module, error);
}

static struct dwfind_error *kernel_address(const struct module *module, uint64_t offset,
					   uint64_t *address, bool *exists)
{
	AUTO_VECTOR symbol_list anchors = {0};
	TRY(image_symbols_named(module->image, module->anchor, &anchors));
	*exists = anchors.count > 0;
	if (*exists)
		*address = anchors.items[0]->address + offset;
	return NULL;
}

struct dwfind_error *module_address(const struct module *module, uint64_t offset, uint64_t *address,
				    bool *exists)
{
	if (module->kind == MODULE_KERNEL)
		return kernel_address(module, offset, address, exists);
	if (module->kind == MODULE_KERNEL_MODULE)
		*exists = address_from_load(module->image, 0, offset, address);
	else
		*exists = address_from_file_offset(module->image, offset, address);
	return NULL;
}
