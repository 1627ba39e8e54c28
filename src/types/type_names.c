#include "types/types.h"

#include "base/limits.h"

#include <dwarf.h>
#include <inttypes.h>

static const char unknown_type[] = "(unknown_type)";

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

/* Appends the name of a type that has its own. False for a pointer, an array or a qualifier. */
static bool append_own_name(Dwarf_Die *die, struct text *name)
{
	if (dwarf_hasattr(die, DW_AT_signature))
		die_follow(die, DW_AT_signature, die);
	int tag = dwarf_tag(die);
	const char *own = dwarf_diename(die);
	if (own)
		text_printf(name, "%s%s", keyword_of(tag), own);
	else if (tag == DW_TAG_subroutine_type)
		text_append(name, "(function_type)");
	else if (*keyword_of(tag) || tag == DW_TAG_class_type)
		text_printf(name, "%s{...}", keyword_of(tag));
	else
		return false;
	return true;
}

static void append_suffix(Dwarf_Die die, struct text *name)
{
	int tag = dwarf_tag(&die);
	if (tag == DW_TAG_pointer_type || tag == DW_TAG_ptr_to_member_type)
		text_append(name, "*");
	else if (tag == DW_TAG_reference_type)
		text_append(name, "&");
	else if (tag == DW_TAG_rvalue_reference_type)
		text_append(name, "&&");
	else if (tag == DW_TAG_array_type)
		append_bounds(die, name);
}

/* Steps to the type of `die`. Where there is none, appends what stands for it. */
static bool step_to_type(Dwarf_Die *die, bool may_go_on, struct text *name)
{
	bool is_void = !dwarf_hasattr_integrate(die, DW_AT_type);
	if (!is_void && may_go_on && die_follow(die, DW_AT_type, die))
		return true;
	text_append(name, is_void ? "void" : unknown_type);
	return false;
}

static void append_name(Dwarf_Die die, struct text *name)
{
	Dwarf_Die wrappers[MAX_LINK_CHAIN];
	size_t count = 0;
	while (!append_own_name(&die, name)) {
		wrappers[count++] = die;
		if (!step_to_type(&die, count < COUNT_OF(wrappers), name))
			break;
	}
	while (count > 0)
		append_suffix(wrappers[--count], name);
}

void type_name(const struct type *type, struct text *name)
{
	if (type->kind == TYPE_VOID)
		text_append(name, "void");
	else if (type->die.addr)
		append_name(type->die, name);
	else
		text_append(name, unknown_type);
}

void type_name_of(Dwarf_Die *die, struct text *name)
{
	Dwarf_Die type = *die;
	if (step_to_type(&type, true, name))
		append_name(type, name);
}
