#include "dwarf/unit_view.h"

#include "dwarf/state.h"

#include <dwarf.h>
#include <elfutils/version.h>

/* What follows the length in the header of a split unit's table. */
enum {
	STRING_OFFSETS_HEADER_REST = 4,
	RANGE_LISTS_HEADER_REST = 8,
};

static struct dwfind_error *read_root_die(struct unit_root *root)
{
	const struct unit *header = &root->view.header;
	if (header->is_unreadable)
		return unit_unsupported(header)
			       ?: unit_damaged(header, "its header is not that of DWARF 2 to 5");
	root->abbrevs = &header->info->workers[parallel_worker()].abbrevs;
	abbrev_table_use(root->abbrevs, &root->view);
	root->children =
		cursor_over(bytes_from(header->bytes, header->header_size), root->view.big_endian);
	const struct abbrev *abbrev;
	TRY(abbrev_compile(root->abbrevs, cursor_uleb(&root->children), &abbrev));
	if (!abbrev)
		return unit_damaged(header, "its first DIE has no abbreviation");
	root->tag = abbrev->tag;
	die_read(&root->children, root->abbrevs, abbrev, &root->values);
	if (root->children.failed)
		return unit_damaged(header, "its first DIE cannot be decoded");
	if (!abbrev->has_children)
		root->children.end = root->children.at;
	return NULL;
}

struct dwfind_error *unit_root_read(const struct unit *unit, struct unit_root *root)
{
	if (unit->go)
		return error_copy(unit->info->lack_of_dwarf);
	const struct dwarf_sections *sections = debuginfo_sections(unit->info, unit->in_alt);
	struct unit_view *view = &root->view;
	*view = (struct unit_view){
		.header = *unit,
		.big_endian = image_is_big_endian(unit->info->image),
		.abbrevs = bytes_from(sections->abbrevs, unit->abbrev_offset),
		.strings = sections->strings,
		.alt_strings = debuginfo_sections(unit->info, true)->strings,
		.line_strings = sections->line_strings,
		.ranges = unit->version >= 5 ? sections->range_lists : sections->ranges,
	};
	TRY(read_root_die(root));
	const struct die_values *values = &root->values;
	view->string_offsets = bytes_from(sections->string_offsets,
					  die_number(values, SLOT_STRING_OFFSETS_BASE, 0));
	view->addresses = bytes_from(sections->addresses, die_number(values, SLOT_ADDRESS_BASE, 0));
	view->range_index_base = die_number(values, SLOT_RANGE_LISTS_BASE, 0);
	if (die_has(values, SLOT_LOW_PC))
		value_address(view, &values->of[SLOT_LOW_PC], &view->base_address);
	return NULL;
}

/* The unit's own part of a section: in a .dwp file, many units share each. */
static struct bytes split_part(Dwarf_CU *cu, unsigned section, struct bytes whole)
{
	Dwarf_Off offset = 0;
#if _ELFUTILS_PREREQ(0, 191)
	if (dwarf_cu_dwp_section_info(cu, section, &offset, NULL) != 0)
		return (struct bytes){0};
#else
	(void)cu;
	(void)section;
#endif
	return bytes_from(whole, offset);
}

/* Addresses stay in the skeleton's file, and so do ranges before DWARF 5. */
static struct dwfind_error *view_split_unit(const struct unit *unit, uint64_t ranges_base,
					    struct unit_view *view)
{
	Dwarf_Die die;
	TRY(unit_root_die(unit, &die));
	struct dwarf_sections dwo = dwarf_sections_of(dwarf_getelf(dwarf_cu_getdwarf(die.cu)));
	struct unit *header = &view->header;
	header->offset = dwarf_dieoffset(&die) - dwarf_cuoffset(&die);
	if (!unit_header_read(bytes_from(dwo.info, header->offset), view->big_endian, header))
		return unit_damaged(unit, "the header of its split unit cannot be decoded");
	header->type = DW_UT_split_compile;
	view->abbrevs =
		bytes_from(split_part(die.cu, DW_SECT_ABBREV, dwo.abbrevs), header->abbrev_offset);
	view->strings = dwo.strings;
	view->string_offsets = split_part(die.cu, DW_SECT_STR_OFFSETS, dwo.string_offsets);
	if (header->version < 5) {
		view->ranges = bytes_from(view->ranges, ranges_base);
		return NULL;
	}
	unsigned length_size = length_field_size(header->offset_size);
	view->string_offsets =
		bytes_from(view->string_offsets, length_size + STRING_OFFSETS_HEADER_REST);
	if (dwo.range_lists.size > 0) {
		view->ranges = split_part(die.cu, DW_SECT_RNGLISTS, dwo.range_lists);
		view->range_index_base = length_size + RANGE_LISTS_HEADER_REST;
	}
	return NULL;
}

struct dwfind_error *unit_root_read_full(const struct unit *unit, struct unit_root *root)
{
	TRY(unit_root_read(unit, root));
	if (!die_has(&root->values, SLOT_DWO_NAME))
		return NULL;
	TRY(view_split_unit(unit, die_number(&root->values, SLOT_SPLIT_RANGES_BASE, 0),
			    &root->view));
	return read_root_die(root);
}
