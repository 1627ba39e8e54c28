#include "explain/attributes.h"

#include "dwarf/files.h"
#include "dwarf/names.h"
#include "dwarf/ranges.h"
#include "dwarf/values/expression_text.h"
#include "explain/locations.h"
#include "target/addresses.h"
#include "types/dwarf_types.h"

#include <dwarf.h>
#include <inttypes.h>

struct description {
	const struct unit *unit;
	Dwarf_Die *die;
	struct arena *arena;
	const struct dwfind_attribute **end;
	bool is_out_of_memory;
};

static bool write_ranges(const struct description *of, struct text *text)
{
	const struct image *image = debuginfo_image(of->unit->info);
	AUTO_VECTOR range_list ranges = {0};
	const char *damage;
	AUTO_ERROR struct dwfind_error *error =
		die_written_ranges(of->unit, of->die, &ranges, &damage);
	text->failed |= error != NULL;
	VECTOR_FOREACH(range, &ranges)
		write_range(image, *range, text);
	return !damage;
}

static bool write_reference(const struct description *of, Dwarf_Attribute *attribute,
			    struct text *text)
{
	Dwarf_Die target;
	if (!dwarf_formref_die(attribute, &target))
		return false;
	text_printf(text, "0x%" PRIx64, dwarf_dieoffset(&target));
	const char *name = dwarf_diename(&target);
	if (attribute->code == DW_AT_type) {
		text_append(text, " (");
		type_name_of(of->die, text);
		text_append(text, ")");
	} else if (name) {
		text_printf(text, " (%s)", name);
	}
	return true;
}

static bool write_constant(const struct description *of, Dwarf_Attribute *attribute,
			   struct text *text)
{
	Dwarf_Word value;
	if (dwarf_formudata(attribute, &value) != 0)
		return false;
	if (attribute->code == DW_AT_decl_file || attribute->code == DW_AT_call_file) {
		const struct source_file *file =
			value < UINT32_MAX ? unit_file(of->unit, (uint32_t)value) : NULL;
		text_printf(text, "%" PRIu64 " (%s)", value, file ? file->path : "no such file");
	} else if (attribute->code == DW_AT_inline) {
		text_append(text, inlining_name((unsigned)value).text);
	} else if (attribute->form == DW_FORM_sec_offset) {
		text_printf(text, "0x%" PRIx64, value);
	} else if (attribute->form == DW_FORM_sdata) {
		text_printf(text, "%" PRId64, (int64_t)value);
	} else {
		text_printf(text, "%" PRIu64, value);
	}
	return true;
}

static bool write_bytes(Dwarf_Attribute *attribute, struct text *text)
{
	Dwarf_Block block;
	if (dwarf_formblock(attribute, &block) != 0)
		return false;
	block_write((struct bytes){block.data, block.length}, text);
	return true;
}

/* Each of libdw's getters refuses the forms of the other classes. */
static bool write_value(const struct description *of, Dwarf_Attribute *attribute, struct text *text)
{
	struct image *image = debuginfo_image(of->unit->info);
	if (attribute->code == DW_AT_ranges)
		return write_ranges(of, text);
	if (attribute->form == DW_FORM_exprloc || attribute->code == DW_AT_location ||
	    attribute->code == DW_AT_frame_base)
		return write_location(image, of->die, attribute, text);

	bool flag;
	Dwarf_Addr address;
	const char *string = dwarf_formstring(attribute);
	if (string)
		text_printf(text, "\"%s\"", string);
	else if (dwarf_formflag(attribute, &flag) == 0)
		text_append(text, flag ? "true" : "false");
	else if (dwarf_formaddr(attribute, &address) == 0)
		text_printf(text, "0x%" PRIx64, address_for_display(image, address));
	else
		return write_reference(of, attribute, text) ||
		       write_constant(of, attribute, text) || write_bytes(attribute, text);
	return true;
}

static int add_attribute(Dwarf_Attribute *attribute, void *data)
{
	struct description *of = data;
	/* Both only help a reader of the bytes; locations show their views. */
	if (attribute->code == DW_AT_sibling || attribute->code == DW_AT_GNU_locviews)
		return DWARF_CB_OK;
	AUTO_TEXT struct text value = {0};
	if (!write_value(of, attribute, &value)) {
		start_entry(&value);
		text_append(&value, "(cannot be decoded)");
	}
	struct dwfind_attribute *shown = ARENA_NEW(of->arena, struct dwfind_attribute, 1);
	if (shown) {
		shown->name = arena_strdup(of->arena, attribute_name(attribute->code).text);
		shown->form = arena_strdup(of->arena, form_name(attribute->form).text);
		shown->value = text_finish(&value, of->arena);
	}
	of->is_out_of_memory = !shown || !shown->name || !shown->form || !shown->value;
	if (of->is_out_of_memory)
		return DWARF_CB_ABORT;
	*of->end = shown;
	of->end = &shown->next;
	return DWARF_CB_OK;
}

struct dwfind_error *describe_attributes(const struct unit *unit, Dwarf_Die *die,
					 struct arena *arena, const struct dwfind_attribute **first)
{
	struct description description = {unit, die, arena, first, false};
	dwarf_getattrs(die, add_attribute, &description, 0);
	return description.is_out_of_memory ? error_no_memory() : NULL;
}
