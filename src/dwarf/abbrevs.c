#include "dwarf/abbrevs.h"

#include <dwarf.h>

/* A DIE of more attributes is damage, and would let few bytes cost much time. */
enum {
	MAX_ATTRIBUTES = 256,
};

static enum slot slot_of(uint64_t attribute)
{
	static const uint8_t standard[] = {
		[DW_AT_name] = SLOT_NAME,
		[DW_AT_low_pc] = SLOT_LOW_PC,
		[DW_AT_high_pc] = SLOT_HIGH_PC,
		[DW_AT_ranges] = SLOT_RANGES,
		[DW_AT_sibling] = SLOT_SIBLING,
		[DW_AT_linkage_name] = SLOT_LINKAGE_NAME,
		[DW_AT_abstract_origin] = SLOT_ORIGIN,
		[DW_AT_specification] = SLOT_SPECIFICATION,
		[DW_AT_call_origin] = SLOT_CALL_ORIGIN,
		[DW_AT_location] = SLOT_LOCATION,
		[DW_AT_frame_base] = SLOT_FRAME_BASE,
		[DW_AT_entry_pc] = SLOT_ENTRY_PC,
		[DW_AT_decl_file] = SLOT_DECL_FILE,
		[DW_AT_decl_line] = SLOT_DECL_LINE,
		[DW_AT_decl_column] = SLOT_DECL_COLUMN,
		[DW_AT_noreturn] = SLOT_NORETURN,
		[DW_AT_call_file] = SLOT_CALL_FILE,
		[DW_AT_call_line] = SLOT_CALL_LINE,
		[DW_AT_call_column] = SLOT_CALL_COLUMN,
		[DW_AT_declaration] = SLOT_DECLARATION,
		[DW_AT_inline] = SLOT_INLINE,
		[DW_AT_external] = SLOT_EXTERNAL,
		[DW_AT_artificial] = SLOT_ARTIFICIAL,
		[DW_AT_export_symbols] = SLOT_EXPORT_SYMBOLS,
		[DW_AT_comp_dir] = SLOT_DIRECTORY,
		[DW_AT_producer] = SLOT_PRODUCER,
		[DW_AT_language] = SLOT_LANGUAGE,
		[DW_AT_stmt_list] = SLOT_LINES,
		[DW_AT_dwo_name] = SLOT_DWO_NAME,
		[DW_AT_str_offsets_base] = SLOT_STRING_OFFSETS_BASE,
		[DW_AT_addr_base] = SLOT_ADDRESS_BASE,
		[DW_AT_rnglists_base] = SLOT_RANGE_LISTS_BASE,
	};
	switch (attribute) {
	case DW_AT_MIPS_linkage_name:
		return SLOT_LINKAGE_NAME;
	case DW_AT_GNU_entry_view:
		return SLOT_ENTRY_VIEW;
	case DW_AT_GNU_dwo_name:
		return SLOT_DWO_NAME;
	case DW_AT_GNU_addr_base:
		return SLOT_ADDRESS_BASE;
	case DW_AT_GNU_ranges_base:
		return SLOT_SPLIT_RANGES_BASE;
	default:
		return attribute < COUNT_OF(standard) ? standard[attribute] : SLOT_IGNORED;
	}
}

void abbrev_table_use(struct abbrev_table *table, const struct unit_view *view)
{
	const struct unit *header = &view->header;
	bool is_same = table->start && table->start == view->abbrevs.data &&
		       table->header.version == header->version &&
		       table->header.address_size == header->address_size &&
		       table->header.offset_size == header->offset_size;
	table->header = *header;
	if (is_same)
		return;
	table->start = view->abbrevs.data;
	table->unread = cursor_over(view->abbrevs, view->big_endian);
	table->abbrevs.count = 0;
	table->in_order = 0;
	table->specs.count = 0;
	map_release(&table->others);
}

void abbrev_table_release(struct abbrev_table *table)
{
	vector_release(&table->abbrevs);
	vector_release(&table->specs);
	map_release(&table->others);
}

static void skip_declaration(struct cursor *cursor)
{
	cursor_uleb(cursor);
	cursor_u8(cursor);
	for (;;) {
		uint64_t attribute = cursor_uleb(cursor);
		uint64_t form = cursor_uleb(cursor);
		if (attribute == 0 && form == 0)
			return;
		if (form == DW_FORM_implicit_const)
			cursor_uleb(cursor);
	}
}

/* Reads on until the table holds `code`. `*number` is its index + 1, or 0. */
static struct dwfind_error *index_up_to(struct abbrev_table *table, uint64_t code, size_t *number)
{
	*number = code <= table->in_order ? code : (uintptr_t)map_get(&table->others, code);
	while (*number == 0) {
		struct cursor cursor = table->unread;
		uint64_t next = cursor_uleb(&cursor);
		struct abbrev abbrev = {.declaration = cursor.at};
		if (next == 0)
			return NULL;
		skip_declaration(&cursor);
		if (cursor.failed)
			return NULL;
		TRY(VECTOR_PUSH(&table->abbrevs, abbrev));
		table->unread = cursor;
		if (next == table->abbrevs.count && next == table->in_order + 1)
			table->in_order++;
		else /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
			TRY(map_put(&table->others, next, (void *)(uintptr_t)table->abbrevs.count));
		if (next == code)
			*number = table->abbrevs.count;
	}
	return NULL;
}

static struct attribute_spec compile_spec(const struct abbrev_table *table, uint64_t attribute,
					  uint16_t form, struct cursor *cursor)
{
	struct attribute_spec spec = {
		.constant = form == DW_FORM_implicit_const ? cursor_sleb(cursor)
							   : form == DW_FORM_flag_present,
		.form = form,
		.size = form_size(&table->header, form),
		.slot = (uint8_t)slot_of(attribute),
	};
	spec.mask = spec.size < sizeof(spec.mask) ? (UINT64_C(1) << 8 * spec.size) - 1 : UINT64_MAX;
	return spec;
}

struct dwfind_error *abbrev_compile(struct abbrev_table *table, uint64_t code,
				    const struct abbrev **abbrev)
{
	*abbrev = NULL;
	size_t number;
	TRY(index_up_to(table, code, &number));
	if (number == 0)
		return NULL;
	struct abbrev *stored = &table->abbrevs.items[number - 1];
	if (!stored->declaration) {
		*abbrev = stored;
		return NULL;
	}

	struct cursor cursor = {.at = stored->declaration, .end = table->unread.end};
	struct abbrev compiled = {.first_spec = (uint32_t)table->specs.count,
				  .has_fixed_size = true};
	compiled.tag = (uint16_t)cursor_uleb(&cursor);
	compiled.has_children = cursor_u8(&cursor) != DW_CHILDREN_no;
	for (;; compiled.spec_count++) {
		uint64_t attribute = cursor_uleb(&cursor);
		uint64_t form = cursor_uleb(&cursor);
		if (attribute == 0 && form == 0)
			break;
		if (form > UINT16_MAX || compiled.spec_count == MAX_ATTRIBUTES)
			return NULL;
		struct attribute_spec spec =
			compile_spec(table, attribute, (uint16_t)form, &cursor);
		TRY(VECTOR_PUSH(&table->specs, spec));
		compiled.slots |= UINT64_C(1) << spec.slot;
		compiled.size += spec.size;
		compiled.has_fixed_size &= spec.size != VARIABLE_SIZE;
		if (spec.slot == SLOT_SIBLING && form == DW_FORM_ref4 && compiled.has_fixed_size)
			compiled.sibling_end = (uint16_t)compiled.size;
	}
	*stored = compiled;
	*abbrev = stored;
	return NULL;
}
