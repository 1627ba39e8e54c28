#include "find/in_modules.h"

#include "base/symbol_spelling.h"
#include "target/running_kernel.h"

#include <fnmatch.h>

enum {
	MODULES_NAMED = 8,
};

static bool symbol_has_name(const void *name, const char *symbol)
{
	return is_glob(name) ? fnmatch(name, symbol, 0) == 0 && !is_padding_symbol(symbol)
			     : is_made_from(symbol, name);
}

static struct dwfind_error *name_modules(enum dwfind_error_code code, const struct image *kernel,
					 const char *name, const module_names *modules)
{
	AUTO_TEXT struct text list = {0};
	for (size_t i = 0; i < modules->count && i < MODULES_NAMED; i++)
		text_printf(&list, "%s%s", i ? ", " : "", modules->items[i]);
	if (modules->count > MODULES_NAMED)
		text_printf(&list, " and %zu more", modules->count - MODULES_NAMED);
	return error_suggest(
		error_new(code, "'%s' has no code in %s, but in the module%s %s", name,
			  image_is_stand_in(kernel) ? "the kernel" : image_path(kernel),
			  plural(modules->count), text_string(&list)),
		REMEDY(NAME_MODULE, modules->items[0]));
}

struct dwfind_error *lookup_in_loaded_modules(struct dwfind_target *target, const char *name,
					      const char *file, struct lookup *lookup)
{
	if (target_origin(target) != TARGET_RUNNING_KERNEL || !name)
		return NULL;
	AUTO_ARENA struct arena arena = {0};
	AUTO_VECTOR module_names bearers = {0};
	TRY(running_modules_with(target_context(target), symbol_has_name, name, &arena, &bearers));
	/* Only a file can tell several apart, so without one none is opened. */
	size_t kept = !file && bearers.count > 1 ? bearers.count : 0;
	for (size_t i = kept; i < bearers.count; i++) {
		struct image *module;
		AUTO_LOOKUP struct lookup other = {0};
		TRY(target_module(target, bearers.items[i], &module));
		TRY(lookup_function(module, name, file, &other));
		if (other.definitions.count == 0 && bearers.count > 1)
			continue;
		bearers.items[kept++] = bearers.items[i];
		struct lookup last = *lookup;
		*lookup = other;
		other = last;
	}
	return kept > 1 ? name_modules(DWFIND_ERROR_REFUSED, target_image(target, 0), name,
				       &(module_names){.items = bearers.items, .count = kept})
			: NULL;
}

struct dwfind_error *lead_to_module(struct image *kernel, const char *name)
{
	if (image_kind(kernel) != IMAGE_KERNEL || image_is_stand_in(kernel))
		return NULL;
	AUTO_ARENA struct arena arena = {0};
	AUTO_VECTOR module_names bearers = {0};
	const char *on_disk = NULL;
	bool is_running;
	TRY(image_is_running(kernel, &is_running));
	if (is_running)
		TRY(running_modules_with(image_context(kernel), symbol_has_name, name, &arena,
					 &bearers));
	if (bearers.count == 0 && !is_glob(name))
		TRY(find_module_defining(kernel, name, &arena, &on_disk));
	if (on_disk)
		TRY(VECTOR_PUSH(&bearers, on_disk));
	return bearers.count ? name_modules(DWFIND_ERROR_NOT_FOUND, kernel, name, &bearers) : NULL;
}
