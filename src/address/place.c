#include "address/place.h"

#include "base/demangle.h"
#include "base/text.h"
#include "target/addresses.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum {
	MAX_LISTED_ADDRESSES = 8,
	LONGEST_NUMBER_LIKE_A_NAME = 8, /* Such as "deadbeef". */
};

struct dwfind_error *address_options_read(const struct dwfind_address_options *options,
					  struct dwfind_address_options *known)
{
	*known = (struct dwfind_address_options)DWFIND_ADDRESS_OPTIONS;
	if (!options)
		return NULL;
	if (options->size < sizeof(*known) || (unsigned)options->space > DWFIND_ADDRESS_KASLR)
		return error_new(DWFIND_ERROR_USAGE, "start options from DWFIND_ADDRESS_OPTIONS");
	*known = *options;
	return NULL;
}

static bool is_process(const struct dwfind_target *target)
{
	uint64_t runtime;
	return address_to_runtime(target_image(target, 0), 0, &runtime);
}

/* "libc" stands for libc.so.6. */
static bool is_file_named(const struct image *image, const char *name)
{
	const char *path = image_path(image);
	const char *base = basename(path);
	return strcmp(path, name) == 0 ||
	       (starts_with(base, name) && strchr(".-", base[strlen(name)]));
}

static struct dwfind_error *check_build_id(const struct image *module, const char *expected)
{
	AUTO_TEXT struct text actual = {0};
	struct bytes id = image_build_id(module);
	for (size_t i = 0; i < id.size; i++)
		text_printf(&actual, "%02x", id.data[i]);
	/* The kernel pads a short ID with zeros. */
	if (strncasecmp(expected, text_string(&actual), strlen(text_string(&actual))) == 0)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED, "%s is from another build: its build ID is %s",
			 image_path(module), text_string(&actual));
}

static struct dwfind_error *image_for_query(struct dwfind_target *target,
					    const struct address_query *query, struct image **image)
{
	*image = target_image(target, 0);
	if (!query->module)
		return NULL;
	if (image_kind(*image) != IMAGE_PROGRAM) {
		if (image_kind(*image) == IMAGE_KERNEL && strcmp(query->module, "vmlinux") == 0)
			return NULL;
		TRY(target_module(target, query->module, image));
		return query->build_id ? check_build_id(*image, query->build_id) : NULL;
	}
	for (size_t i = 0; i < target_image_count(target); i++) {
		*image = target_image(target, i);
		if (is_file_named(*image, query->module))
			return NULL;
	}
	return error_new(DWFIND_ERROR_NOT_FOUND, "the target has no module or library named '%s'",
			 query->module);
}

/* Whether `symbol` is a clone of `name`, or a mangled form of it. */
static bool stands_for(const char *symbol, const char *name, bool with_clones)
{
	if (with_clones && starts_with(symbol, name) && symbol[strlen(name)] == '.')
		return true;
	if (!starts_with(symbol, "_Z") && !starts_with(symbol, "_R"))
		return false;
	/* A plain last part is spelt out in a mangled name, which spares most of the demangling. */
	const char *colon = strrchr(name, ':');
	const char *last = colon ? colon + 1 : name;
	if ((!with_clones && strstr(symbol, ".cold")) ||
	    (!strpbrk(last, "<>~(") && !starts_with(last, "operator") && !strstr(symbol, last)))
		return false;
	AUTO_FREE char *plain =
		demangle(symbol, strchr(name, '(') ? DEMANGLE_SIGNATURE : DEMANGLE_NAME);
	return plain && strcmp(plain, name) == 0;
}

static int compare_symbol_addresses(const void *left, const void *right)
{
	const struct symbol *const *a = left, *const *b = right;
	return ORDER((*a)->address, (*b)->address);
}

static struct dwfind_error *code_symbols_named(struct image *image, const char *name,
					       symbol_list *found)
{
	const struct symbols *symbols;
	AUTO_VECTOR symbol_list named = {0};
	TRY(image_symbols(image, &symbols));
	TRY(symbols_named(symbols, name, &named));
	VECTOR_FOREACH(symbol, &named)
		if ((*symbol)->kind != SYMBOL_THREAD_LOCAL &&
		    image_is_code(image, (*symbol)->address))
			TRY(VECTOR_PUSH(found, *symbol));
	return NULL;
}

static struct dwfind_error *symbols_in_image(struct image *image, const char *name,
					     bool with_clones, symbol_list *found)
{
	TRY(code_symbols_named(image, name, found));
	if (with_clones || (found->count == 0 && image_kind(image) == IMAGE_PROGRAM)) {
		const struct symbols *symbols;
		TRY(image_symbols(image, &symbols));
		struct symbol_span all = symbols_in_code(symbols);
		VECTOR_FOREACH(symbol, &all)
			if (stands_for(symbol->name, name, with_clones))
				TRY(VECTOR_PUSH(found, symbol));
	}
	VECTOR_SORT(found, compare_symbol_addresses);
	VECTOR_UNIQUE(found, compare_symbol_addresses);
	return NULL;
}

struct dwfind_error *symbols_for_query(struct dwfind_target *target,
				       const struct address_query *query, bool with_clones,
				       struct image **image, symbol_list *found)
{
	TRY(image_for_query(target, query, image));
	const char *path = image_path(*image);
	TRY(symbols_in_image(*image, query->name, with_clones, found));
	for (size_t i = 1; !query->module && found->count == 0 && i < target_image_count(target);
	     i++) {
		*image = target_image(target, i);
		TRY(symbols_in_image(*image, query->name, with_clones, found));
	}
	if (found->count > 0)
		return NULL;
	return error_new(
		DWFIND_ERROR_NOT_FOUND,
		"%s has no symbol '%s' in its code; -P finds a function that is only inlined", path,
		query->name);
}

/* The kernel's size is the distance to the next symbol that it kept, so it counts padding in. */
static bool has_kernel_size(const struct image *image, const struct symbols *symbols,
			    const struct symbol *symbol, uint64_t size)
{
	struct symbol_span all = symbols_in_code(symbols);
	const struct section *section = image_section_at(image, symbol->address);
	if (size == symbol->size)
		return true;
	for (size_t at = PARTITION_POINT(i, all.count, all.items[i].address <= symbol->address);
	     at < all.count && image_section_at(image, all.items[at].address) == section; at++) {
		uint64_t distance = all.items[at].address - symbol->address;
		if (distance >= size || all.items[at].kind == SYMBOL_FUNCTION)
			return distance == size;
	}
	return size > symbol->size;
}

static struct dwfind_error *keep_those_of_size(struct image *image, uint64_t size,
					       symbol_list *found)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	const struct symbol *first = found->items[0];
	size_t kept = 0;
	VECTOR_FOREACH(symbol, found)
		if (has_kernel_size(image, symbols, *symbol, size))
			found->items[kept++] = *symbol;
	found->count = kept;
	if (kept > 0)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED,
			 "%s is probably from another build: its %s has 0x%" PRIx64
			 " bytes, not 0x%" PRIx64,
			 image_path(image), first->name, first->size, size);
}

static struct dwfind_error *refuse_choice(const struct image *image,
					  const struct address_query *query,
					  const symbol_list *found)
{
	AUTO_TEXT struct text choices = {0};
	for (size_t i = 0; i < found->count && i < MAX_LISTED_ADDRESSES; i++) {
		uint64_t address = found->items[i]->address;
		const struct section *section = image_section_at(image, address);
		text_append(&choices, i ? ", " : "");
		if (section && image_kind(image) == IMAGE_MODULE)
			text_printf(&choices, "%s+", section->name);
		else
			address_to_runtime(image, address, &address);
		text_printf(&choices, "0x%" PRIx64,
			    address_for_display(image, address) + query->offset);
	}
	return error_new(DWFIND_ERROR_REFUSED, "%zu symbols are named '%s'; give an address: %s%s",
			 found->count, query->name, text_string(&choices),
			 found->count > MAX_LISTED_ADDRESSES ? ", ..." : "");
}

/* Of the versions of a library's function, a bare name means the default one. */
static void keep_default_version(symbol_list *found)
{
	const struct symbol *preferred = NULL;
	VECTOR_FOREACH(symbol, found) {
		if (!(*symbol)->version)
			return;
		if ((*symbol)->is_default_version)
			preferred = *symbol;
	}
	if (preferred) {
		found->items[0] = preferred;
		found->count = 1;
	}
}

static struct dwfind_error *place_symbol(struct dwfind_target *target,
					 const struct address_query *query, struct place *place)
{
	AUTO_VECTOR symbol_list found = {0};
	TRY(symbols_for_query(target, query, false, &place->image, &found));
	if (query->size)
		TRY(keep_those_of_size(place->image, query->size, &found));
	keep_default_version(&found);
	if (found.count > 1)
		return refuse_choice(place->image, query, &found);

	const struct symbol *symbol = found.items[0];
	const struct symbols *symbols;
	TRY(image_symbols(place->image, &symbols));
	place->symbol = symbol;
	place->address = symbol->address + query->offset;
	/* No call returns to the first byte of the function that makes it. */
	place->is_return &= query->offset > 0;

	uint64_t reach = query->offset - place->is_return;
	const struct symbol *holder = symbol_holding(symbols, place_lookup_address(place));
	bool is_inside = query->size || symbol->size
				 ? reach < (query->size ? query->size : symbol->size)
				 : holder && holder->address <= symbol->address &&
					   place->address >= symbol->address;
	if (is_inside || reach == 0)
		return NULL;
	return error_new(DWFIND_ERROR_NOT_FOUND, "offset 0x%" PRIx64 " is past the end of %s",
			 query->offset, symbol->name);
}

static struct dwfind_error *place_in_section(const char *name, uint64_t offset, struct place *place)
{
	const struct section *section = image_section_named(place->image, name);
	if (!section)
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "%s has no section %s; give SECTION+OFFSET or SYMBOL+OFFSET",
				 image_path(place->image), name);
	place->address = section->address + offset;
	if (offset - place->is_return < section->size)
		return NULL;
	return error_new(DWFIND_ERROR_NOT_FOUND,
			 "%s of %s has only 0x%" PRIx64
			 " bytes; give SECTION+OFFSET or SYMBOL+OFFSET, or use --load-address",
			 name, image_path(place->image), section->size);
}

/* A return address may be the end of its mapping, so what is converted is the call's last byte. */
static struct dwfind_error *place_number(struct dwfind_target *target,
					 const struct address_query *query,
					 const struct dwfind_address_options *options,
					 struct place *place)
{
	TRY(image_for_query(target, query, &place->image));
	struct image *image = place->image;
	uint64_t number = query->number - place->is_return;
	uint64_t address = number;
	switch (options->space) {
	case DWFIND_ADDRESS_DEFAULT:
		if (image_kind(image) == IMAGE_MODULE)
			return place_in_section(".text", query->number, place);
		if (!query->module && is_process(target) &&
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
			return error_new(
				DWFIND_ERROR_REFUSED,
				"a module does not move with the kernel; use --load-address");
		address = number - options->base;
		break;
	}
	place->address = address + place->is_return;
	return NULL;
}

static struct dwfind_error *require_code(const struct place *place,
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
	const char *advice = "";
	if (options->space == DWFIND_ADDRESS_DEFAULT)
		advice = image_kind(image) == IMAGE_KERNEL
				 ? "; for a run-time address, use --kaslr-offset"
				 : "; for a run-time address, use --load-address or -p";
	return error_new(DWFIND_ERROR_NOT_FOUND, "it is outside the code of %s%s",
			 image_path(image), advice);
}

/* A word such as "add" is a number if that is in code, and otherwise a function if there is one. */
static struct dwfind_error *place_number_or_name(struct dwfind_target *target,
						 const struct address_query *query,
						 const struct dwfind_address_options *options,
						 struct place *place)
{
	struct place named = *place;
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
				 const struct dwfind_address_options *options, struct place *place)
{
	*place = (struct place){.is_return = options->are_returns};
	if (query->is_number)
		return place_number_or_name(target, query, options, place);
	TRY(image_for_query(target, query, &place->image));
	if (query->name[0] == '.' && image_section_named(place->image, query->name))
		TRY(place_in_section(query->name, query->offset, place));
	else
		TRY(place_symbol(target, query, place));
	return require_code(place, options);
}
