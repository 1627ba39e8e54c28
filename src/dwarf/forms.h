/*
 * Attribute values, read straight from the section. A whole pass through libdw costs ten times as
 * much, so the few attributes that every lookup needs are read here, and the rest by libdw.
 */
#ifndef DWARF_FORMS_H
#define DWARF_FORMS_H

#include "dwarf/debuginfo.h"

enum {
	VARIABLE_SIZE = UINT8_MAX,
};

/* A unit's bytes, and the tables that its forms index. For a skeleton they may be the dwo's. */
struct unit_view {
	struct unit header; /* With the index and cache of the unit that was asked for. */
	bool big_endian;
	struct bytes abbrevs; /* These three start at the unit's own part. */
	struct bytes string_offsets;
	struct bytes addresses;
	struct bytes strings;
	struct bytes alt_strings;
	struct bytes line_strings;
	struct bytes ranges;
	uint64_t range_index_base;
	uint64_t base_address;
};

/* `form` is 0 for an attribute that is absent. */
struct form_value {
	uint16_t form;
	uint64_t number;
	const uint8_t *bytes; /* Of a string in place, of DW_FORM_data16, or of `number` bytes. */
};

/* Steps over a length and what it covers, and gives a cursor over the latter. */
struct cursor cursor_contribution(struct cursor *cursor, uint8_t *offset_size);

/* The bytes that a form takes in the unit, or VARIABLE_SIZE. */
uint8_t form_size(const struct unit *header, uint64_t form);
/* For a form of VARIABLE_SIZE. An unknown form fails the cursor. */
struct form_value variable_value_read(struct cursor *cursor, const struct unit *header,
				      uint64_t form);

static inline struct form_value value_read(struct cursor *cursor, const struct unit *header,
					   uint16_t form, uint8_t size)
{
	const uint8_t *bytes = cursor->at;
	switch (size) {
	case 1:
		return (struct form_value){form, cursor_u8(cursor), bytes};
	case 2:
		return (struct form_value){form, cursor_u16(cursor), bytes};
	case 4:
		return (struct form_value){form, cursor_u32(cursor), bytes};
	case 8:
		return (struct form_value){form, cursor_u64(cursor), bytes};
	case 16:
		return (struct form_value){form, 0, cursor_take(cursor, size)};
	case VARIABLE_SIZE:
		return variable_value_read(cursor, header, form);
	default:
		return (struct form_value){form, cursor_uint(cursor, size), bytes};
	}
}

/* An entry of a table of numbers. False past its end. */
bool table_entry(const struct unit_view *view, struct bytes table, uint64_t index, uint8_t size,
		 uint64_t *entry);
/* NULL where the value is no string, or points outside its section. */
const char *value_string(const struct unit_view *view, const struct form_value *value);
/* False where the value is no address. */
bool value_address(const struct unit_view *view, const struct form_value *value, uint64_t *address);
bool indexed_address(const struct unit_view *view, uint64_t index, uint64_t *address);
/* NO_DIE where the value is no reference, or points outside every unit. */
die_id value_reference(const struct unit_view *view, const struct form_value *value);

#endif
