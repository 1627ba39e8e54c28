#include "explain/locations.h"

#include "dwarf/names.h"
#include "dwarf/values/location_list.h"
#include "target/addresses.h"

#include <dwarf.h>
#include <inttypes.h>

void start_entry(struct text *text)
{
	if (text->bytes.count > 0)
		text_append(text, "\n");
}

void write_range(const struct image *image, struct range range, struct text *text)
{
	/* The end of a module's section may be the start of the next. */
	uint64_t low = address_for_display(image, range.low);
	start_entry(text);
	text_printf(text, "[0x%" PRIx64 ", 0x%" PRIx64 ")", low, low + (range.high - range.low));
}

void write_block(struct bytes block, struct text *text)
{
	for (size_t i = 0; i < block.size; i++)
		text_printf(text, "%s%02x", i > 0 ? " " : "", block.data[i]);
}

static void write_operands(uint8_t code, const struct operation *operation, struct text *text)
{
	bool is_signed = operation->code == DW_OP_constu || code == DW_OP_fbreg;
	if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
		text_printf(text, " %+" PRId64, (int64_t)operation->second);
	else if (is_signed && (int64_t)operation->first < 0 &&
		 (int64_t)operation->first >= INT32_MIN)
		text_printf(text, " %" PRId64, (int64_t)operation->first);
	else if (code != DW_OP_implicit_value)
		text_printf(text, operation->first > UINT8_MAX ? " 0x%" PRIx64 : " %" PRIu64,
			    operation->first);
	if (operation->second != 0 && (code < DW_OP_breg0 || code > DW_OP_breg31))
		text_printf(text, " %" PRId64, (int64_t)operation->second);
	if (operation->block.size > 0) {
		text_append(text, " ");
		write_block(operation->block, text);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes one level deep. */
static bool write_expression(const struct location_unit *unit, struct bytes expression,
			     bool is_nested, struct text *text)
{
	struct cursor cursor = cursor_over(expression, image_is_big_endian(unit->image));
	for (const char *separator = ""; cursor_left(&cursor) > 0; separator = ", ") {

		struct cursor peek = cursor;
		uint8_t code = cursor_u8(&peek);
		struct operation operation = operation_read(&cursor, unit->sizes);
		text_printf(text, "%s%s", separator, operation_name(code).text);
		if (cursor.failed)
			return false;
		if (!is_nested && (code == DW_OP_entry_value || code == DW_OP_GNU_entry_value)) {
			text_append(text, "(");
			if (!write_expression(unit, operation.block, true, text))
				return false;
			text_append(text, ")");
		} else if (cursor.at > peek.at) {
			write_operands(code, &operation, text);
		}
	}
	return true;
}

static bool write_list(const struct location_unit *unit, Dwarf_Die *die, Dwarf_Attribute *attribute,
		       struct text *text)
{
	struct location_list list;
	AUTO_ERROR struct dwfind_error *error = location_list_open(unit, die, attribute, &list);
	if (error)
		return false;
	for (struct location_entry entry; location_list_next(&list, &entry);) {
		write_range(unit->image, entry.range, text);
		if (entry.low_view != 0 || entry.high_view != 0)
			text_printf(text, " views %" PRIu64 "-%" PRIu64, entry.low_view,
				    entry.high_view);
		text_append(text, ": ");
		if (!write_expression(unit, entry.expression, false, text))
			return false;
	}
	return !list.entries.failed;
}

bool write_location(struct image *image, Dwarf_Die *die, Dwarf_Attribute *attribute,
		    struct text *text)
{
	struct location_unit unit;
	if (!location_unit_init(image, attribute->cu, &unit))
		return false;
	if (location_is_list(attribute))
		return write_list(&unit, die, attribute, text);
	Dwarf_Block block;
	return dwarf_formblock(attribute, &block) == 0 &&
	       write_expression(&unit, (struct bytes){block.data, block.length}, false, text);
}
