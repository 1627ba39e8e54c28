#include "address/place.h"

#include "address/loaded_modules.h"
#include "address/names.h"
#include "base/options.h"
#include "target/addresses.h"

#include <inttypes.h>

enum {
	LONGEST_NUMBER_LIKE_A_NAME = 8, /* Such as "deadbeef". */
};

struct dwfind_error *address_options_read(const struct dwfind_address_options *options,
					  struct dwfind_address_options *known)
{
	TRY(OPTIONS_READ(known, options));
	if ((unsigned)known->space > DWFIND_ADDRESS_KASLR)
		return error_new(DWFIND_ERROR_USAGE, "there is no address space %d", known->space);
	return NULL;
}

static struct dwfind_error *place_in_section(const char *name, uint64_t offset,
					     struct query_place *place)
{
	const struct section *section = image_section_named(place->image, name);
	if (!section)
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "%s has no section %s; give SECTION+OFFSET or SYMBOL+OFFSET",
				 image_path(place->image), name);
	place->address = section->address + offset;
	if (offset - place->is_return < section->size)
		return NULL;
	return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
				       "%s of %s has only 0x%" PRIx64
				       " bytes; give SECTION+OFFSET or SYMBOL+OFFSET",
				       name, image_path(place->image), section->size),
			     REMEDY(GIVE_LOAD_ADDRESS, NULL));
}

/* A return address may be the end of its mapping, so what is converted is the call's last byte. */
static struct dwfind_error *place_number(struct dwfind_target *target,
					 const struct address_query *query,
					 const struct dwfind_address_options *options,
					 struct query_place *place)
{
	TRY(image_for_query(target, query, &place->image));
	struct image *image = place->image;
	uint64_t number = query->number - place->is_return;
	uint64_t address = number;
	switch (options->space) {
	case DWFIND_ADDRESS_DEFAULT:
		if (image_kind(image) == IMAGE_MODULE)
			return place_in_section(".text", query->number, place);
		if (!query->module && target_origin(target) == TARGET_PROCESS &&
		    !address_from_process(target, number, &place->image, &address))
			return error_new(DWFIND_ERROR_NOT_FOUND,
					 "the process has no program or library mapped there");
		break;
	case DWFIND_ADDRESS_FILE_OFFSET:
		if (!address_from_file_offset(image, number, &address))
			return error_new(DWFIND_ERROR_NOT_FOUND,
					 "%s loads nothing from that file offset",
					 image_path(image));
		break;
	case DWFIND_ADDRESS_LOADED:
		if (!address_from_load(image, options->base, number, &address))
			return error_new(DWFIND_ERROR_NOT_FOUND, "it is below the load address");
		break;
	case DWFIND_ADDRESS_KASLR:
		if (image_kind(image) == IMAGE_MODULE)
			return error_suggest(error_new(DWFIND_ERROR_REFUSED,
						       "a module does not move with the kernel"),
					     REMEDY(GIVE_LOAD_ADDRESS, NULL));
		address = number - options->base;
		break;
	}
	place->address = address + place->is_return;
	/* A return into Thumb code has its lowest bit set. */
	const struct arch *arch = image_arch(place->image);
	if (place->is_return && arch && arch->elf_machine == EM_ARM)
		place->address &= ~UINT64_C(1);
	return place_in_loaded_module(target, query->number, options, place);
}

static struct dwfind_error *require_code(const struct query_place *place,
					 const struct dwfind_address_options *options)
{
	const struct image *image = place->image;
	uint64_t address = place_lookup_address(place);
	if (image_is_code(image, address))
		return NULL;
	const struct section *section = image_section_at(image, address);
	if (section)
		return error_new(DWFIND_ERROR_NOT_FOUND, "it is in %s of %s, which holds no code",
				 section->name, image_path(image));
	struct dwfind_error *error = error_new(DWFIND_ERROR_NOT_FOUND,
					       "it is outside the code of %s", image_path(image));
	/* What stands in for a kernel has its run-time addresses already. */
	if (options->space != DWFIND_ADDRESS_DEFAULT || image_is_stand_in(image))
		return error;
	return error_suggest(error, image_kind(image) == IMAGE_KERNEL
					    ? REMEDY(GIVE_KASLR_OFFSET, NULL)
					    : REMEDY(GIVE_LOAD_ADDRESS, NULL));
}

/* A word such as "add" is a number if that is in code, and otherwise a function if there is one. */
static struct dwfind_error *place_number_or_name(struct dwfind_target *target,
						 const struct address_query *query,
						 const struct dwfind_address_options *options,
						 struct query_place *place)
{
	struct query_place named = *place;
	AUTO_ERROR struct dwfind_error *error = place_number(target, query, options, place);
	if (!error)
		error = require_code(place, options);
	if (!query->name || strlen(query->name) > LONGEST_NUMBER_LIKE_A_NAME)
		return TAKE(error);

	AUTO_VECTOR symbol_list found = {0};
	if (place->image)
		TRY(code_symbols_named(place->image, query->name, &found));
	if (!error || found.count == 0) {
		place->could_be_name = found.count > 0;
		return TAKE(error);
	}
	*place = named;
	return place_symbol(target, query, place);
}

struct dwfind_error *place_query(struct dwfind_target *target, const struct address_query *query,
				 const struct dwfind_address_options *options,
				 struct query_place *place)
{
	*place = (struct query_place){.is_return = options->are_returns};
	if (query->is_number)
		return place_number_or_name(target, query, options, place);
	TRY(image_for_query(target, query, &place->image));
	if (query->name[0] == '.' && image_section_named(place->image, query->name))
		TRY(place_in_section(query->name, query->offset, place));
	else
		TRY(place_symbol(target, query, place));
	return require_code(place, options);
}
