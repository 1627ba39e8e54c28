#include "address/loaded_modules.h"

#include "target/running_kernel.h"

#include <inttypes.h>

static struct dwfind_error *read_kaslr_offset(struct image *kernel, void **offset)
{
	TRY_ALLOC(*offset = malloc(sizeof(uint64_t)));
	struct dwfind_error *error = running_kaslr_offset(kernel, *offset);
	if (error)
		free(TAKE(*offset));
	return error;
}

static struct dwfind_error *is_of_this_boot(struct dwfind_target *target,
					    const struct dwfind_address_options *options,
					    bool *result)
{
	static const struct image_extra kind = {read_kaslr_offset, free};
	*result = target_origin(target) == TARGET_RUNNING_KERNEL;
	if (options->space != DWFIND_ADDRESS_KASLR)
		return NULL;
	void *offset;
	TRY(image_extra(target_image(target, 0), &kind, &offset));
	*result = options->base == *(uint64_t *)offset;
	return NULL;
}

struct dwfind_error *place_in_loaded_module(struct dwfind_target *target, uint64_t number,
					    const struct dwfind_address_options *options,
					    struct query_place *place)
{
	if (image_kind(place->image) != IMAGE_KERNEL ||
	    (options->space != DWFIND_ADDRESS_DEFAULT && options->space != DWFIND_ADDRESS_KASLR) ||
	    image_is_code(place->image, place_lookup_address(place)))
		return NULL;
	AUTO_ARENA struct arena arena = {0};
	struct module_place found = {0};
	bool is_running, is_current;
	TRY(image_is_running(place->image, &is_running));
	if (is_running)
		TRY(running_module_place(number - place->is_return, &arena, &found));
	if (!found.module)
		return NULL;
	TRY(is_of_this_boot(target, options, &is_current));
	if (!is_current)
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "it is outside the code of %s; if it is from this boot, it is "
				 "%s:%s+0x%" PRIx64 ", in a loaded module",
				 image_path(place->image), found.module, found.section,
				 found.offset + place->is_return);
	TRY(target_module(target, found.module, &place->image));
	const struct section *section = image_section_named(place->image, found.section);
	if (!section || found.offset >= section->size)
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "it is outside the code of the loaded module %s", found.module);
	place->address = section->address + found.offset + place->is_return;
	return NULL;
}
