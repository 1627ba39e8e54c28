#include "explain/locations.h"

#include "dwarf/values/expression_text.h"
#include "dwarf/values/location_list.h"
#include "target/addresses.h"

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

static bool write_expression(const struct location_unit *unit, struct bytes expression,
			     struct text *text)
{
	return expression_write(unit->image, expression, unit->sizes, EXPRESSION_AS_DUMPED, text);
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
		if (!write_expression(unit, entry.expression, text))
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
	       write_expression(&unit, (struct bytes){block.data, block.length}, text);
}
