/* Reads the fields of a hit back, and tells which of them faulted. */
#include "backends/trace/field_layout.h"
#include "target/addresses.h"

#include "target/running_kernel.h"
#include "target/symbols.h"

#include <sys/param.h>

enum {
	ADDRESS_AT = 8,		/* Of the probe, or of the function that returns, in a record. */
	LOWEST_MAPPING = 32768, /* No distribution lets a process map less. */
	USER_ADDRESS_BITS = 48, /* Unless a process asks for more, or tags its pointers. */
	LOCATION_BITS = 16,	/* A string field has a length, above an offset in the record. */
};

static uint64_t number_in(const struct field_record *record, struct bytes bytes)
{
	struct cursor cursor = cursor_over(bytes, record->fields->maker.arch->big_endian);
	return cursor_uint(&cursor, (unsigned)bytes.size);
}

static uint64_t string_location(const struct field_record *record, size_t index)
{
	size_t at = record->start + record->fields->witnesses_at + sizeof(uint32_t) * index;
	return number_in(record, bytes_part(record->bytes, at, sizeof(uint32_t)));
}

/* Where there was a string after all, the next one starts behind it. */
static bool witness_has_faulted(const struct field_record *record, size_t index)
{
	uint64_t own = string_location(record, index), next = string_location(record, index + 1);
	return own >> LOCATION_BITS && ((own ^ next) & low_bits(LOCATION_BITS)) == 0;
}

/* A record has its probe's address, which the kernel may have moved a few bytes on. */
static uint64_t load_bias(const struct field_record *record)
{
	const struct fields *fields = record->fields;
	struct bytes own = bytes_part(record->bytes, ADDRESS_AT, fields->maker.arch->address_size);
	return (number_in(record, own) - fields->address) & -(uint64_t)SMALLEST_PAGE;
}

static bool is_zero(struct bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		if (bytes.data[i])
			return false;
	return true;
}

/* NOLINTBEGIN(misc-no-recursion): a term has a bounded depth. */

static bool address_of(const struct field_record *record, struct fetch_place place,
		       uint64_t *address)
{
	*address = 0;
	if (place.base->kind != DWFIND_TERM_CONSTANT &&
	    !fields_evaluate(record, place.base, address))
		return false;
	*address += (uint64_t)place.offset;
	*address &= low_bits(word_bits(record->fields->maker.arch));
	return true;
}

static bool may_be_mapped(const struct fields *fields, uint64_t address)
{
	if (fields->is_uprobe)
		return address >= LOWEST_MAPPING && address >> USER_ADDRESS_BITS == 0;
	return address >= SMALLEST_PAGE &&
	       low_bits(word_bits(fields->maker.arch)) - address >= SMALLEST_PAGE;
}

/*
 * A witness also faults just before the end of a mapping, and a pointer may have a tag. But only
 * zeros come of a uprobe's last load, if that faults; one before it leaves a null pointer.
 */
static bool is_proven(const struct field_record *record, const struct copy_field *copy,
		      uint64_t address)
{
	return record->fields->is_uprobe && address != (uint64_t)copy->place.offset &&
	       !is_zero(bytes_part(record->bytes, record->start + copy->at, copy->size));
}

/* How many bytes at the start of a copy were really read. It spans at most two pages. */
static uint64_t trusted_size(const struct field_record *record, const struct copy_field *copy)
{
	const struct fields *fields = record->fields;
	unsigned witnesses = witnesses_of(fields, copy);
	uint64_t address;
	if (place_is_safe(fields, copy->place))
		return copy->size;
	if (!address_of(record, copy->place, &address))
		return 0;
	if (!may_be_mapped(fields, address) ||
	    (witnesses && witness_has_faulted(record, copy->witness)))
		return is_proven(record, copy, address) ? copy->size : 0;
	return witnesses == 2 && witness_has_faulted(record, copy->witness + 1U)
		       ? SMALLEST_PAGE - address % SMALLEST_PAGE
		       : copy->size;
}

/* From `least` to `most` bytes at a load's place, or no data. */
static struct bytes read_memory(const struct field_record *record, const struct dwfind_term *load,
				uint64_t least, uint64_t most)
{
	const struct fields *fields = record->fields;
	const struct bytes none = {0};
	struct fetch_place place = fetch_place_at(load->operands[0], 0, load->is_user);
	for (uint64_t choice; place.base->kind == DWFIND_TERM_SELECT;) {
		if (!fields_evaluate(record, place.base->operands[0], &choice))
			return none;
		place = fetch_place_at(place.base->operands[choice ? 1 : 2], place.offset,
				       place.is_user);
	}
	const struct copy_field *copy = copy_of_memory(fields, place, least);
	if (!copy)
		return none;

	uint64_t start = place_distance(copy->place, place);
	uint64_t size = trusted_size(record, copy);
	struct bytes bytes = bytes_part(record->bytes, record->start + copy->at, copy->size);
	return size < start + least
		       ? none
		       : bytes_part(bytes, start, MIN(most, MIN(size, copy->size) - start));
}

static bool read_number(void *data, const struct dwfind_term *term, uint64_t *number)
{
	const struct field_record *record = data;
	struct bytes bytes = {0};
	const struct copy_field *copy;
	if (term->kind == DWFIND_TERM_ADDRESS) {
		*number = term->number + load_bias(record);
		return true;
	}
	if (term->kind == DWFIND_TERM_LOAD && term->bits <= NUMBER_BITS)
		bytes = read_memory(record, term, term->bits / 8, term->bits / 8);
	else if ((copy = copy_of_register(record->fields, term)))
		bytes = bytes_part(record->bytes, record->start + copy->at, copy->size);
	*number = number_in(record, bytes);
	return bytes.size > 0;
}

bool fields_evaluate(const struct field_record *record, const struct dwfind_term *reached,
		     uint64_t *number)
{
	struct field_record copy = *record;
	return dwfind_term_evaluate(reached, read_number, &copy, number);
}

/* NOLINTEND(misc-no-recursion) */

static struct bytes read_text(void *data, const struct view *text)
{
	const struct field_record *record = data;
	if (text->term->kind == DWFIND_TERM_LOAD)
		return read_memory(record, text->term, 1, text->size);
	uint64_t command = string_location(record, record->fields->witness_count);
	return bytes_part(record->bytes, command & low_bits(LOCATION_BITS),
			  command >> LOCATION_BITS);
}

/* The sections of a module move apart, so only the kernel can name its functions. */
static struct dwfind_error *find_name(const struct field_record *record, uint64_t address,
				      struct arena *arena, const char **name)
{
	struct image *image = record->fields->image;
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	struct symbol_span own = symbols_starting_at(symbols, address - load_bias(record));
	if (own.count && image_kind(image) != IMAGE_MODULE)
		return symbol_display_name(image, own.items, arena, name);
	return record->fields->is_uprobe ? NULL : running_kernel_name(image, address, arena, name);
}

static const char *find_symbol(void *data, uint64_t address, struct arena *arena)
{
	const char *name = NULL;
	AUTO_ERROR struct dwfind_error *error = find_name(data, address, arena, &name);
	return error ? NULL : name;
}

struct dwfind_shown *fields_show(const struct field_record *record, const struct view *view,
				 bool is_for_test, struct arena *arena)
{
	struct field_record copy = *record;
	return view_show(view,
			 &(struct view_source){read_number, read_text, find_symbol, .data = &copy,
					       .has_bad_pointers = is_for_test,
					       .is_for_test = is_for_test},
			 arena);
}
