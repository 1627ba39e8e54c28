/* The points that name their own addresses: FUNC+OFFSET, 0xADDRESS and markers. */
#include "functions/owners.h"
#include "points/boundaries.h"
#include "points/resolvers.h"
#include "target/addresses.h"

#include <inttypes.h>

static struct dwfind_error *add_at(struct site_set *set, struct site wanted, struct site **site)
{
	struct function_ref holder = {0};
	struct debuginfo *info;
	AUTO_ERROR struct dwfind_error *no_debuginfo = image_debuginfo(set->image, &info);
	if (wanted.die && wanted.die->range_count > 0)
		holder = (struct function_ref){wanted.tree, wanted.die};
	else if (!no_debuginfo)
		TRY(function_holding(set->image, wanted.address, &holder));
	wanted.tree = holder.die ? holder.tree : NULL;
	wanted.die = holder.die;
	wanted.shown.kind = DWFIND_SITE_LINE;
	TRY(site_set_add(set, &wanted));
	*site = &set->sites.items[set->sites.count - 1];
	return NULL;
}

static struct dwfind_error *add_checked(struct site_set *set, struct site wanted, const char *name,
					uint64_t start)
{
	const char *unchecked;
	TRY(boundary_check(set->image, name, start, wanted.address, &unchecked));
	struct site *site;
	TRY(add_at(set, wanted, &site));
	if (!unchecked)
		return NULL;
	TRY(caveat_warn(site_caveats(set, site), "unchecked-offset",
			"%s+%" PRIu64
			" is unchecked: %s. A probe inside an instruction corrupts the code",
			name, wanted.address - start, unchecked));
	return site_add_note(set, site, "unchecked-offset", "%s", unchecked);
}

static struct dwfind_error *add_offset(struct site_set *set, const struct point *point,
				       const struct instance *instance)
{
	const char *name = instance->symbol ? instance->symbol->name : point->function;
	uint64_t start = instance->symbol ? instance->symbol->address : instance->entry;
	uint64_t size = 0;
	VECTOR_FOREACH(range, &instance->ranges)
		if (range->low == instance->entry)
			size = range->high - start;
	if (point->offset >= size)
		return error_new(DWFIND_ERROR_REFUSED,
				 "%s+%" PRIu64
				 " is past the end of the function, which has %" PRIu64 " bytes",
				 name, point->offset, size);
	return add_checked(set,
			   (struct site){
				   .address = start + point->offset,
				   .tree = instance->tree,
				   .die = instance->die,
				   .instance = instance,
				   .chosen_by = "the offset that was asked for",
			   },
			   name, start);
}

static bool bears_name(const struct instance *instance, const char *name)
{
	return instance->kind == INSTANCE_COPY && instance->symbol &&
	       strcmp(instance->symbol->name, name) == 0;
}

struct dwfind_error *resolve_offset(struct site_set *set, const struct point *point)
{
	bool is_a_symbol = false;
	VECTOR_FOREACH(definition, &set->lookup.definitions)
		VECTOR_FOREACH(instance, &definition->instances)
			is_a_symbol |= bears_name(instance, point->function);
	VECTOR_FOREACH(definition, &set->lookup.definitions) {
		VECTOR_FOREACH(instance, &definition->instances) {
			if (is_a_symbol ? bears_name(instance, point->function)
					: instance->kind == INSTANCE_COPY)
				TRY(add_offset(set, point, instance));
			else
				TRY(site_set_omit(
					set,
					(struct omission){
						instance, "no-symbol",
						"an offset counts from a function's own symbol"}));
		}
	}
	if (set->sites.count > 0)
		return NULL;
	return error_suggest(
		error_new(DWFIND_ERROR_REFUSED,
			  "'%s' exists only inlined, so an offset has no symbol to count "
			  "from\nProbe one of its lines instead.",
			  point->function),
		REMEDY(LIST_LINES, point->function));
}

struct dwfind_error *resolve_address(struct site_set *set, const struct point *point)
{
	uint64_t address = point->offset;
	if (image_kind(set->image) == IMAGE_MODULE)
		return error_new(
			DWFIND_ERROR_REFUSED,
			"a module has no addresses of its own\nName the place as FUNC+OFFSET.");
	if (!image_is_code(set->image, address)) {
		struct dwfind_error *error =
			error_new(DWFIND_ERROR_NOT_FOUND,
				  "0x%" PRIx64 " is not a link address in the code of %s", address,
				  image_path(set->image));
		if (address_from_file_offset(set->image, point->offset, &address) &&
		    image_is_code(set->image, address))
			return error_add_line(
				error, "As a file offset it would be the address 0x%" PRIx64 ".",
				address);
		return error;
	}
	const struct symbols *symbols;
	TRY(image_symbols(set->image, &symbols));
	const struct symbol *symbol = symbol_holding(symbols, address);
	struct site wanted = {.address = address, .chosen_by = "the address that was asked for"};
	if (symbol)
		return add_checked(set, wanted, symbol->name, symbol->address);
	struct site *site;
	TRY(add_at(set, wanted, &site));
	TRY(caveat_warn(site_caveats(set, site), "unchecked-offset",
			"0x%" PRIx64 " is unchecked: no symbol holds it. A probe inside an "
			"instruction corrupts the code",
			address));
	return site_add_note(set, site, "unchecked-offset", "no symbol holds the address");
}

struct dwfind_error *resolve_marker(struct site_set *set, const struct point *point)
{
	AUTO_VECTOR marker_list markers = {0};
	TRY(markers_named(set->image, point->provider, point->function, &markers));
	VECTOR_FOREACH(marker, &markers) {
		struct site *site;
		TRY(add_at(set,
			   (struct site){.address = (*marker)->address,
					 .marker = *marker,
					 .chosen_by = "its note in .note.stapsdt"},
			   &site));
	}
	return NULL;
}
