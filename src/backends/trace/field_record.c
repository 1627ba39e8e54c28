/* Reads the fields of a hit back, and tells which of them faulted. */
#include "backends/trace/field_layout.h"

#include "target/symbols.h"

#include <sys/param.h>

enum {
	ADDRESS_AT = 8, /* Of the probe, or of the function that returns, in a record. */
	LEAST_PAGE = 4096,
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
	size_t at = record->start + record->fields->strings_at + sizeof(uint32_t) * index;
	return number_in(record, bytes_part(record->bytes, at, sizeof(uint32_t)));
}

/* Where a fault comes before the last load, newer kernels leave the place of the next string. */
static struct bytes string_bytes(const struct field_record *record, size_t index)
{
	const struct fields *fields = record->fields;
	uint64_t location = string_location(record, index), mask = low_bits(LOCATION_BITS);
	bool is_last = index + 1 == fields->string_count + fields->witness_count;
	if (location >> LOCATION_BITS == 0 ||
	    (!is_last && ((string_location(record, index + 1) ^ location) & mask) == 0))
		return (struct bytes){0};
	return bytes_part(record->bytes, location & mask, location >> LOCATION_BITS);
}

/* A record has its probe's address, which the kernel may have moved a few bytes on. */
static uint64_t load_bias(const struct field_record *record)
{
	const struct fields *fields = record->fields;
	struct bytes own = bytes_part(record->bytes, ADDRESS_AT, fields->maker.arch->address_size);
	return (number_in(record, own) - fields->address) & -(uint64_t)LEAST_PAGE;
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

/* How many bytes at the start of a copy its witnesses vouch for. */
static uint64_t witnessed_size(const struct field_record *record, const struct copy_field *copy)
{
	uint64_t address;
	if (!string_bytes(record, copy->witness).data)
		return 0;
	if (witnesses_of(record->fields, copy) == 1 ||
	    string_bytes(record, copy->witness + 1U).data)
		return copy->size;
	return address_of(record, copy->place, &address) ? LEAST_PAGE - address % LEAST_PAGE
							 : record->fields->maker.arch->address_size;
}

static bool may_be_mapped(const struct field_record *record, struct fetch_place place,
			  struct bytes bytes)
{
	uint64_t address, top = low_bits(word_bits(record->fields->maker.arch));
	if (!address_of(record, place, &address))
		return false;
	if (!record->fields->is_uprobe)
		return address >= LEAST_PAGE && top - address >= LEAST_PAGE;
	return !is_zero(bytes) || (address >= LOWEST_MAPPING && address >> USER_ADDRESS_BITS == 0);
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

	bool has_witness = witnesses_of(fields, copy) > 0;
	uint64_t start = (uint64_t)place.offset - (uint64_t)copy->place.offset;
	uint64_t end = MIN(start + most, copy->size);
	if (has_witness)
		end = MIN(end, witnessed_size(record, copy));
	if (end < start + least)
		return none;
	struct bytes bytes =
		bytes_part(record->bytes, record->start + copy->at + start, end - start);
	return has_witness || place_is_safe(fields, place) || may_be_mapped(record, place, bytes)
		       ? bytes
		       : none;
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

static struct bytes read_string(const struct field_record *record, const struct dwfind_term *term)
{
	const struct string_field *field = string_of(record->fields, term);
	return field ? string_bytes(record, (size_t)(field - record->fields->strings))
		     : (struct bytes){0};
}

/* For a uprobe, a wild pointer is like one to a buffer of zeros. An empty literal is neither. */
static struct bytes read_text(void *data, const struct view *text)
{
	const struct field_record *record = data;
	if (text->term->kind != DWFIND_TERM_LOAD)
		return read_string(record, text->term);
	struct bytes bytes = read_memory(record, text->term, 1, text->size);
	return record->fields->is_uprobe && text->is_unchecked && is_zero(bytes) ? (struct bytes){0}
										 : bytes;
}

/* The kernel writes "NAME+0x0/SIZE [MODULE]", or the number where it knows no name. */
static const char *name_from_kernel(struct bytes string, struct arena *arena)
{
	const char *text = (const char *)string.data, *end = memchr(text, '/', string.size);
	size_t length = end ? (size_t)(end - text) : 0, tail = strlen("+0x0");
	if (length > tail && memcmp(end - tail, "+0x0", tail) == 0)
		length -= tail;
	return length ? arena_strndup(arena, text, length) : NULL;
}

/* The sections of a module move apart. */
static const char *name_from_image(const struct field_record *record, uint64_t address,
				   struct arena *arena)
{
	const struct fields *fields = record->fields;
	const struct symbols *symbols;
	const char *name = NULL;
	address -= load_bias(record);
	AUTO_ERROR struct dwfind_error *error = image_symbols(fields->image, &symbols);
	struct symbol_span found = error || image_kind(fields->image) == IMAGE_MODULE
					   ? (struct symbol_span){0}
					   : symbols_starting_at(symbols, address);
	if (found.count)
		error = symbol_display_name(fields->image, found.items, arena, &name);
	return error ? NULL : name;
}

static const char *find_symbol(void *data, const struct dwfind_term *term, uint64_t address,
			       struct arena *arena)
{
	struct bytes string = read_string(data, term);
	return string.data ? name_from_kernel(string, arena)
			   : name_from_image(data, address, arena);
}

struct dwfind_shown *fields_show(const struct field_record *record, const struct view *view,
				 struct arena *arena)
{
	struct field_record copy = *record;
	return view_show(view, &(struct view_source){read_number, read_text, find_symbol, &copy},
			 arena);
}
