#include "dwarf/values/location_list.h"

#include <dwarf.h>
#include <elfutils/version.h>

enum {
	/* GCC's, for a pair of views inside the list. Old copies of dwarf.h lack it. */
	LLE_VIEW_PAIR = 9,
	/* What follows the length in the header of .debug_loclists. */
	LIST_HEADER_REST = 8,
};

bool location_unit_init(struct image *image, Dwarf_CU *cu, struct location_unit *unit)
{
	uint8_t type;
	*unit = (struct location_unit){.image = image, .cu = cu};
	if (dwarf_cu_info(cu, &unit->version, &type, &unit->root, NULL, NULL, &unit->sizes.address,
			  &unit->offset_size) != 0)
		return false;
	unit->is_split = type == DW_UT_split_compile;
	unit->sizes.reference = unit->version == 2 ? unit->sizes.address : unit->offset_size;
	return unit->sizes.address == 4 || unit->sizes.address == 8;
}

static struct cursor cursor_at(const struct location_unit *unit, struct bytes section,
			       uint64_t offset)
{
	struct cursor cursor = cursor_over(section, image_is_big_endian(unit->image));
	cursor_take(&cursor, offset);
	return cursor;
}

/* For a split unit, libdw also looks in the skeleton. */
static bool root_number(const struct location_unit *unit, unsigned name, Dwarf_Word *number)
{
	Dwarf_Die root = unit->root;
	Dwarf_Attribute attribute;
	return dwarf_formudata(dwarf_attr_integrate(&root, name, &attribute), number) == 0;
}

bool location_unit_address(const struct location_unit *unit, uint64_t index, uint64_t *address)
{
	struct debuginfo *info;
	AUTO_ERROR struct dwfind_error *error = image_debuginfo(unit->image, &info);
	Dwarf_Word base = 0;
	if (error || index > UINT32_MAX ||
	    !root_number(unit, unit->version < 5 ? DW_AT_GNU_addr_base : DW_AT_addr_base, &base))
		return false;
	struct cursor table = cursor_at(unit, debuginfo_sections(info, false)->addresses, base);
	cursor_take(&table, index * unit->sizes.address);
	*address = cursor_uint(&table, unit->sizes.address);
	return !table.failed;
}

bool location_is_list(Dwarf_Attribute *attribute)
{
	unsigned form = dwarf_whatform(attribute);
	return form == DW_FORM_sec_offset || form == DW_FORM_loclistx || form == DW_FORM_data4 ||
	       form == DW_FORM_data8;
}

struct list_sections {
	Elf *elf;
	struct bytes old_lists;
	struct bytes lists;
};

static struct list_sections list_sections_of(Elf *elf)
{
	return (struct list_sections){elf, debug_section(elf, "loc"),
				      debug_section(elf, "loclists")};
}

static struct dwfind_error *load_list_sections(struct image *image, void **value)
{
	const struct debug_file *file;
	TRY(image_debug_file(image, DEBUG_LOCATIONS, &file));
	struct list_sections *sections = malloc(sizeof(*sections));
	TRY_ALLOC(*value = sections);
	*sections = list_sections_of(file->elf);
	return NULL;
}

static const struct image_extra list_sections_extra = {load_list_sections, free};

/* The section that has the unit's lists; in a package, the unit's own part of it. */
static struct bytes list_section(const struct location_unit *unit, struct list_sections sections)
{
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(unit->cu));
	if (elf != sections.elf)
		sections = list_sections_of(elf);
	struct bytes section = unit->version < 5 ? sections.old_lists : sections.lists;
#if _ELFUTILS_PREREQ(0, 191)
	Dwarf_Off start;
	if (dwarf_cu_dwp_section_info(unit->cu, DW_SECT_LOCLISTS, &start, NULL) != 0 ||
	    start >= section.size)
		return (struct bytes){0};
	section = (struct bytes){section.data + start, section.size - (size_t)start};
#endif
	return section;
}

/* Turns the index of DW_FORM_loclistx into an offset. */
static bool follow_index(const struct location_unit *unit, struct bytes section, Dwarf_Word *value)
{
	Dwarf_Word base = length_field_size(unit->offset_size) + LIST_HEADER_REST;
	if (*value > UINT32_MAX ||
	    (!unit->is_split && !root_number(unit, DW_AT_loclists_base, &base)))
		return false;
	struct cursor table = cursor_at(unit, section, base);
	cursor_take(&table, *value * unit->offset_size);
	*value = base + cursor_uint(&table, unit->offset_size);
	return !table.failed;
}

struct dwfind_error *location_list_open_bare(const struct location_unit *unit, unsigned form,
					     uint64_t number, struct location_list *list)
{
	void *sections;
	TRY(image_extra(unit->image, &list_sections_extra, &sections));
	struct bytes section = list_section(unit, *(const struct list_sections *)sections);
	bool is_sound = form != DW_FORM_loclistx || follow_index(unit, section, &number);
	*list = (struct location_list){
		.unit = unit, .section = section, .entries = cursor_at(unit, section, number)};
	if (!is_sound)
		cursor_fail(&list->entries);
	return NULL;
}

struct dwfind_error *location_list_open(const struct location_unit *unit, Dwarf_Die *die,
					Dwarf_Attribute *attribute, struct location_list *list)
{
	Dwarf_Word number = 0;
	bool is_sound = dwarf_formudata(attribute, &number) == 0;
	TRY(location_list_open_bare(unit, dwarf_whatform(attribute), number, list));
	if (!is_sound)
		cursor_fail(&list->entries);
	Dwarf_Attribute views;
	if (dwarf_formudata(dwarf_attr(die, DW_AT_GNU_locviews, &views), &number) == 0)
		list->views = cursor_at(unit, list->section, number);
	list->awaits_base = true;
	return NULL;
}

/* Many lists never use their unit's address, which libdw is slow to find. */
static uint64_t base_of(struct location_list *list)
{
	if (list->awaits_base) {
		Dwarf_Die root = list->unit->root;
		Dwarf_Attribute low;
		Dwarf_Addr base;
		if (dwarf_formaddr(dwarf_attr_integrate(&root, DW_AT_low_pc, &low), &base) == 0)
			list->base = base;
		list->awaits_base = false;
	}
	return list->base;
}

static void set_base(struct location_list *list, uint64_t base)
{
	list->base = base;
	list->awaits_base = false;
}

static uint64_t read_address(struct location_list *list)
{
	return cursor_uint(&list->entries, list->unit->sizes.address);
}

static uint64_t read_indexed_address(struct location_list *list)
{
	uint64_t address = 0;
	if (!location_unit_address(list->unit, cursor_uleb(&list->entries), &address))
		cursor_fail(&list->entries);
	return address;
}

enum record {
	RECORD_END,
	RECORD_BOUNDED,
	RECORD_OTHER,
};

static enum record read_old_bounds(struct location_list *list, struct range *range)
{
	uint64_t low = read_address(list);
	uint64_t high = read_address(list);
	if (low == 0 && high == 0)
		return RECORD_END;
	if (low == UINT64_MAX >> (64 - 8 * list->unit->sizes.address)) {
		set_base(list, high);
		return RECORD_OTHER;
	}
	*range = (struct range){base_of(list) + low, base_of(list) + high};
	return RECORD_BOUNDED;
}

/* Split units of DWARF 4 share the first four kinds, but for the size of a length. */
static enum record read_bounds(struct location_list *list, struct location_entry *entry)
{
	struct cursor *cursor = &list->entries;
	struct range *range = &entry->range;
	switch (cursor_u8(cursor)) {
	case DW_LLE_end_of_list:
		return RECORD_END;
	case DW_LLE_base_addressx:
		set_base(list, read_indexed_address(list));
		return RECORD_OTHER;
	case DW_LLE_base_address:
		set_base(list, read_address(list));
		return RECORD_OTHER;
	case LLE_VIEW_PAIR:
		entry->low_view = cursor_uleb(cursor);
		entry->high_view = cursor_uleb(cursor);
		return RECORD_OTHER;
	case DW_LLE_default_location:
		*range = (struct range){0, UINT64_MAX};
		return RECORD_BOUNDED;
	case DW_LLE_startx_endx:
		range->low = read_indexed_address(list);
		range->high = read_indexed_address(list);
		return RECORD_BOUNDED;
	case DW_LLE_startx_length:
		range->low = read_indexed_address(list);
		range->high = range->low +
			      (list->unit->version < 5 ? cursor_u32(cursor) : cursor_uleb(cursor));
		return RECORD_BOUNDED;
	case DW_LLE_offset_pair:
		range->low = base_of(list) + cursor_uleb(cursor);
		range->high = base_of(list) + cursor_uleb(cursor);
		return RECORD_BOUNDED;
	case DW_LLE_start_end:
		range->low = read_address(list);
		range->high = read_address(list);
		return RECORD_BOUNDED;
	case DW_LLE_start_length:
		range->low = read_address(list);
		range->high = range->low + cursor_uleb(cursor);
		return RECORD_BOUNDED;
	default:
		cursor_fail(cursor);
		return RECORD_END;
	}
}

bool location_list_next(struct location_list *list, struct location_entry *entry)
{
	bool is_old = list->unit->version < 5;
	enum record record;
	*entry = (struct location_entry){0};
	do
		record = is_old && !list->unit->is_split ? read_old_bounds(list, &entry->range)
							 : read_bounds(list, entry);
	while (record == RECORD_OTHER);
	if (record == RECORD_END)
		return false;

	if (cursor_left(&list->views)) {
		entry->low_view = cursor_uleb(&list->views);
		entry->high_view = cursor_uleb(&list->views);
	}
	uint64_t size = is_old ? cursor_u16(&list->entries) : cursor_uleb(&list->entries);
	entry->expression = (struct bytes){cursor_take(&list->entries, size), (size_t)size};
	return !list->entries.failed;
}
