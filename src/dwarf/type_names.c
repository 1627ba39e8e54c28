#include "dwarf/types.h"

#include "base/limits.h"

#include <dwarf.h>
#include <inttypes.h>

static const char *keyword_of(int tag)
{
	switch (tag) {
	case DW_TAG_structure_type:
		return "struct ";
	case DW_TAG_union_type:
		return "union ";
	case DW_TAG_enumeration_type:
		return "enum ";
	default:
		return "";
	}
}

static void append_bounds(Dwarf_Die die, struct text *name)
{
	struct type array = type_from(die);
	for (; array.kind == TYPE_ARRAY && array.die.addr == die.addr;
	     array = type_target(&array)) {
		if (array.count)
			text_printf(name, "[%" PRIu64 "]", array.count);
		else
			text_append(name, "[]");
		struct type next = type_target(&array);
		if (next.dimension <= array.dimension || next.dimension == MAX_LINK_CHAIN)
			break;
	}
}

static void append_name(Dwarf_Die die, unsigned links, struct text *name);

static void append_name_of(Dwarf_Die *die, unsigned links, struct text *name)
{
	Dwarf_Die type;
	if (!dwarf_hasattr_integrate(die, DW_AT_type))
		text_append(name, "void");
	else if (links < MAX_LINK_CHAIN && die_follow(die, DW_AT_type, &type))
		append_name(type, links + 1, name);
	else
		text_append(name, "(unknown_type)");
}

static void append_name(Dwarf_Die die, unsigned links, struct text *name)
{
	if (dwarf_hasattr(&die, DW_AT_signature))
		die_follow(&die, DW_AT_signature, &die);
	int tag = dwarf_tag(&die);
	const char *own = dwarf_diename(&die);
	if (own) {
		text_printf(name, "%s%s", keyword_of(tag), own);
	} else if (tag == DW_TAG_subroutine_type) {
		text_append(name, "(function_type)");
	} else if (*keyword_of(tag) || tag == DW_TAG_class_type) {
		text_printf(name, "%s{...}", keyword_of(tag));
	} else {
		append_name_of(&die, links, name);
		if (tag == DW_TAG_pointer_type || tag == DW_TAG_ptr_to_member_type)
			text_append(name, "*");
		else if (tag == DW_TAG_reference_type)
			text_append(name, "&");
		else if (tag == DW_TAG_rvalue_reference_type)
			text_append(name, "&&");
		else if (tag == DW_TAG_array_type)
			append_bounds(die, name);
	}
}

void type_name(const struct type *type, struct text *name)
{
	if (type->kind == TYPE_VOID)
		text_append(name, "void");
	else if (type->die.addr)
		append_name(type->die, 0, name);
	else
		text_append(name, "(unknown_type)");
}

void type_name_of(Dwarf_Die *die, struct text *name)
{
	append_name_of(die, 0, name);
}
