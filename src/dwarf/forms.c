#include "dwarf/forms.h"

#include "dwarf/state.h"

#include <dwarf.h>

enum {
	FORM_LLVM_ADDRX_OFFSET = 0x2001, /* From clang's -minimize-addr-in-v5=Form. */
};

struct cursor cursor_contribution(struct cursor *cursor, uint8_t *offset_size)
{
	uint64_t length = cursor_u32(cursor);
	*offset_size = length == DWARF3_LENGTH_64_BIT ? 8 : 4;
	return cursor_split(cursor, *offset_size == 8 ? cursor_u64(cursor) : length);
}

uint8_t form_size(const struct unit *header, uint64_t form)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_flag:
	case DW_FORM_ref1:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return header->address_size;
	case DW_FORM_ref_addr:
		return header->version == 2 ? header->address_size : header->offset_size;
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_line_strp:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_GNU_ref_alt:
		return header->offset_size;
	default:
		return VARIABLE_SIZE;
	}
}

struct form_value variable_value_read(struct cursor *cursor, const struct unit *header,
				      uint64_t form)
{
	while (form == DW_FORM_indirect)
		form = cursor_uleb(cursor);
	struct form_value value = {.form = (uint16_t)form};
	switch (form) {
	case DW_FORM_string:
		value.bytes = (const uint8_t *)cursor_string(cursor);
		break;
	case DW_FORM_exprloc:
		value.number = cursor_uleb(cursor);
		value.bytes = cursor_take(cursor, value.number);
		break;
	case FORM_LLVM_ADDRX_OFFSET:
		value.bytes = cursor->at;
		cursor_uleb(cursor);
		cursor_u32(cursor);
		value.number = cursor->failed ? 0 : (uint64_t)(cursor->at - value.bytes);
		atomic_store(&header->cache->is_beyond_libdw, true);
		break;
	case DW_FORM_block:
		cursor_take(cursor, cursor_uleb(cursor));
		break;
	case DW_FORM_block1:
		cursor_take(cursor, cursor_u8(cursor));
		break;
	case DW_FORM_block2:
		cursor_take(cursor, cursor_u16(cursor));
		break;
	case DW_FORM_block4:
		cursor_take(cursor, cursor_u32(cursor));
		break;
	case DW_FORM_sdata:
		value.number = (uint64_t)cursor_sleb(cursor);
		break;
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		value.number = cursor_uleb(cursor);
		break;
	default:
		if (form_size(header, form) == VARIABLE_SIZE)
			cursor_fail(cursor);
		else
			value = value_read(cursor, header, value.form, form_size(header, form));
	}
	return value;
}

bool table_entry(const struct unit_view *view, struct bytes table, uint64_t index, uint8_t size,
		 uint64_t *entry)
{
	if (index >= table.size / size)
		return false;
	struct cursor cursor = cursor_over(bytes_from(table, index * size), view->big_endian);
	*entry = cursor_uint(&cursor, size);
	return true;
}

static const char *string_or_null(struct bytes strings, uint64_t offset)
{
	return (const char *)bytes_from(strings, offset).data;
}

const char *value_string(const struct unit_view *view, const struct form_value *value)
{
	uint64_t offset;
	switch (value->form) {
	case DW_FORM_string:
		return (const char *)value->bytes;
	case DW_FORM_strp:
		return string_or_null(view->strings, value->number);
	case DW_FORM_line_strp:
		return string_or_null(view->line_strings, value->number);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return string_or_null(view->alt_strings, value->number);
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		if (!table_entry(view, view->string_offsets, value->number,
				 view->header.offset_size, &offset))
			return NULL;
		return string_or_null(view->strings, offset);
	default:
		return NULL;
	}
}

bool indexed_address(const struct unit_view *view, uint64_t index, uint64_t *address)
{
	return table_entry(view, view->addresses, index, view->header.address_size, address);
}

/* So that one relocation serves many addresses, clang can write each as an index and an offset. */
static bool address_with_offset(const struct unit_view *view, const struct form_value *value,
				uint64_t *address)
{
	struct cursor cursor = cursor_over(
		(struct bytes){value->bytes, value->bytes ? value->number : 0}, view->big_endian);
	bool is_expression = value->form == DW_FORM_exprloc;
	bool is_known = !is_expression || cursor_u8(&cursor) == DW_OP_addrx;
	uint64_t index = cursor_uleb(&cursor);
	uint64_t offset = 0;
	if (!is_expression) {
		offset = cursor_u32(&cursor);
	} else if (cursor_left(&cursor) > 0) {
		is_known &= cursor_u8(&cursor) == DW_OP_const4u;
		offset = cursor_u32(&cursor);
		is_known &= cursor_u8(&cursor) == DW_OP_plus;
	}
	if (!is_known || cursor.failed || cursor_left(&cursor) > 0 ||
	    !indexed_address(view, index, address))
		return false;
	*address += offset;
	return true;
}

bool value_address(const struct unit_view *view, const struct form_value *value, uint64_t *address)
{
	switch (value->form) {
	case DW_FORM_addr:
		*address = value->number;
		return true;
	case DW_FORM_addrx:
	case DW_FORM_addrx1:
	case DW_FORM_addrx2:
	case DW_FORM_addrx3:
	case DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		return indexed_address(view, value->number, address);
	case DW_FORM_exprloc:
	case FORM_LLVM_ADDRX_OFFSET:
		return address_with_offset(view, value, address);
	default:
		return false;
	}
}

static die_id die_in(const struct unit *unit, uint64_t offset)
{
	bool is_inside = offset >= unit->header_size && offset < unit->bytes.size;
	return is_inside ? die_id_in(unit, (uint32_t)offset) : NO_DIE;
}

static die_id die_in_section(const struct debuginfo *info, uint64_t offset, bool in_alt)
{
	const struct unit *unit = debuginfo_unit_at(info, offset, in_alt);
	return unit ? die_in(unit, offset - unit->offset) : NO_DIE;
}

die_id value_reference(const struct unit_view *view, const struct form_value *value)
{
	const struct unit *unit = &view->header;
	switch (value->form) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		return die_in(unit, value->number);
	case DW_FORM_ref_addr:
		if (unit->type == DW_UT_split_compile)
			return die_in(unit, value->number - unit->offset);
		return die_in_section(unit->info, value->number, unit->in_alt);
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		return die_in_section(unit->info, value->number, true);
	default:
		return NO_DIE;
	}
}
