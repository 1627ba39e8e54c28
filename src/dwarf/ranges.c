#include "dwarf/ranges.h"

#include "dwarf/state.h"
#include "dwarf/unit_view.h"

#include <dwarf.h>

bool range_is_live(const struct image *image, struct range range)
{
	if (range.high < range.low)
		return false;
	/* An empty range may stand just after the last instruction. */
	return image_is_code(image, range.low) ||
	       (range.low == range.high && image_is_code(image, range.low - 1));
}

static struct dwfind_error *read_pairs(const struct unit_view *view, struct cursor *list,
				       range_list *ranges)
{
	uint8_t size = view->header.address_size;
	uint64_t selects_base = size == 8 ? UINT64_MAX : UINT32_MAX;
	for (uint64_t base = view->base_address;;) {
		uint64_t low = cursor_uint(list, size);
		uint64_t high = cursor_uint(list, size);
		if (list->failed || (low == 0 && high == 0))
			return NULL;
		if (low == selects_base)
			base = high;
		else
			TRY(VECTOR_PUSH(ranges, (struct range){base + low, base + high}));
	}
}

static uint64_t read_address(const struct unit_view *view, struct cursor *list, bool is_indexed)
{
	uint64_t address = 0;
	if (!is_indexed)
		return cursor_uint(list, view->header.address_size);
	if (!indexed_address(view, cursor_uleb(list), &address))
		cursor_fail(list);
	return address;
}

static struct dwfind_error *read_entries(const struct unit_view *view, struct cursor *list,
					 range_list *ranges)
{
	for (uint64_t base = view->base_address;;) {
		uint64_t low;
		uint64_t high;
		uint8_t kind = cursor_u8(list);
		switch (kind) {
		case DW_RLE_end_of_list:
			return NULL;
		case DW_RLE_base_addressx:
		case DW_RLE_base_address:
			base = read_address(view, list, kind == DW_RLE_base_addressx);
			continue;
		case DW_RLE_offset_pair:
			low = base + cursor_uleb(list);
			high = base + cursor_uleb(list);
			break;
		case DW_RLE_startx_endx:
		case DW_RLE_start_end:
			low = read_address(view, list, kind == DW_RLE_startx_endx);
			high = read_address(view, list, kind == DW_RLE_startx_endx);
			break;
		case DW_RLE_startx_length:
		case DW_RLE_start_length:
			low = read_address(view, list, kind == DW_RLE_startx_length);
			high = low + cursor_uleb(list);
			break;
		default:
			cursor_fail(list);
			return NULL;
		}
		TRY(VECTOR_PUSH(ranges, (struct range){low, high}));
	}
}

static struct cursor find_list(const struct unit_view *view, const struct form_value *value)
{
	struct bytes section = view->ranges;
	uint64_t offset = value->number;
	if (value->form == DW_FORM_rnglistx) {
		section = bytes_from(section, view->range_index_base);
		if (!table_entry(view, section, value->number, view->header.offset_size, &offset))
			offset = UINT64_MAX;
	}
	return cursor_over(bytes_from(section, offset), view->big_endian);
}

struct dwfind_error *die_ranges_as_written(const struct unit_view *view,
					   const struct die_values *values, range_list *ranges,
					   bool *is_cut_short)
{
	if (die_has(values, SLOT_RANGES)) {
		struct cursor list = find_list(view, &values->of[SLOT_RANGES]);
		TRY(view->header.version >= 5 ? read_entries(view, &list, ranges)
					      : read_pairs(view, &list, ranges));
		*is_cut_short = list.failed;
		return NULL;
	}
	uint64_t low;
	if (!die_has(values, SLOT_LOW_PC) || !value_address(view, &values->of[SLOT_LOW_PC], &low))
		return NULL;
	uint64_t high = low + die_number(values, SLOT_HIGH_PC, 0);
	if (die_has(values, SLOT_HIGH_PC))
		value_address(view, &values->of[SLOT_HIGH_PC], &high);
	return VECTOR_PUSH(ranges, (struct range){low, high});
}

struct dwfind_error *die_ranges_read(const struct unit_view *view, const struct die_values *values,
				     range_list *ranges, struct range_losses *losses)
{
	*losses = (struct range_losses){0};
	size_t kept = ranges->count;
	TRY(die_ranges_as_written(view, values, ranges, &losses->is_cut_short));
	const struct debuginfo *info = view->header.info;
	for (size_t i = kept; i < ranges->count; i++) {
		struct range range = {ranges->items[i].low + info->file->shift,
				      ranges->items[i].high + info->file->shift};
		if (range_is_live(info->image, range))
			ranges->items[kept++] = range;
	}
	losses->has_tombstone = kept < ranges->count;
	ranges->count = kept;
	return NULL;
}

/* libdw adds an entry of the table of lists to a pointer, and notices only if the sum is too high.
 */
static bool has_wild_list(const struct unit *unit, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word index;
	if (unit->offset_size < sizeof(void *) || !dwarf_attr(die, DW_AT_ranges, &attribute) ||
	    dwarf_whatform(&attribute) != DW_FORM_rnglistx)
		return false;
	struct unit_root root;
	AUTO_ERROR struct dwfind_error *error = unit_root_read_full(unit, &root);
	if (error || dwarf_formudata(&attribute, &index) != 0)
		return true;
	struct cursor list = find_list(
		&root.view, &(struct form_value){.form = DW_FORM_rnglistx, .number = index});
	return cursor_left(&list) == 0;
}

/* libdw takes a DW_AT_low_pc that is an expression for none. */
static struct dwfind_error *add_computed_range(const struct unit *unit, Dwarf_Die *die,
					       Dwarf_Block low, range_list *ranges,
					       const char **damage)
{
	struct unit_root root;
	TRY(unit_root_read(unit, &root));
	Dwarf_Attribute attribute;
	Dwarf_Word size = 0;
	struct range range;
	*damage = "its DW_AT_low_pc is an expression that is not supported";
	if (!value_address(&root.view, &(struct form_value){DW_FORM_exprloc, low.length, low.data},
			   &range.low))
		return NULL;
	*damage = NULL;
	if (dwarf_formudata(dwarf_attr(die, DW_AT_high_pc, &attribute), &size) != 0)
		return NULL;
	range.high = range.low + size;
	return VECTOR_PUSH(ranges, range);
}

struct dwfind_error *die_written_ranges(const struct unit *unit, Dwarf_Die *die, range_list *ranges,
					const char **damage)
{
	*damage = "the list lies outside its section";
	if (has_wild_list(unit, die))
		return NULL;
	Dwarf_Attribute attribute;
	Dwarf_Block expression;
	if (unit->version >= 5 && dwarf_attr(die, DW_AT_low_pc, &attribute) &&
	    dwarf_whatform(&attribute) == DW_FORM_exprloc &&
	    dwarf_formblock(&attribute, &expression) == 0)
		return add_computed_range(unit, die, expression, ranges, damage);
	Dwarf_Addr base, low, high;
	ptrdiff_t next = 0;
	while ((next = dwarf_ranges(die, next, &base, &low, &high)) > 0)
		TRY(VECTOR_PUSH(ranges, (struct range){low, high}));
	*damage = next < 0 ? dwarf_errmsg(-1) : NULL;
	return NULL;
}
