#include "types/dwarf_types.h"

#include "base/limits.h"
#include "dwarf/dies.h"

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

/* Those of the DIE itself, from `first` on. */
static void append_bounds(Dwarf_Die die, unsigned first, struct text *name)
{
	struct type array = type_from(die);
	if (array.kind != DWFIND_TYPE_ARRAY)
		text_append(name, "[]");
	for (unsigned own = 0; array.kind == DWFIND_TYPE_ARRAY && array.handle.dimension == own;
	     own++, array = type_target(&array)) {
		if (own >= first && array.count)
			text_printf(name, "[%" PRIu64 "]", array.count);
		else if (own >= first)
			text_append(name, "[]");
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

static void append_suffix(Dwarf_Die die, unsigned dimension, struct text *name)
{
	int tag = dwarf_tag(&die);
	if (tag == DW_TAG_pointer_type || tag == DW_TAG_ptr_to_member_type)
		text_append(name, "*");
	else if (tag == DW_TAG_reference_type)
		text_append(name, "&");
	else if (tag == DW_TAG_rvalue_reference_type)
		text_append(name, "&&");
	else if (tag == DW_TAG_array_type)
		append_bounds(die, dimension, name);
}

/* Steps to the type of `die`. Where there is none, appends what stands for it. */
static bool step_to_type(Dwarf_Die *die, bool may_go_on, struct text *name)
{
	bool is_void = !dwarf_hasattr_integrate(die, DW_AT_type);
	if (!is_void && may_go_on && die_follow(die, DW_AT_type, die))
		return true;
	text_append(name, is_void ? "void" : "(unknown_type)");
	return false;
}

void dwarf_type_name(const struct type *type, struct text *name)
{
	Dwarf_Die die = handle_die(type->handle);
	Dwarf_Die wrappers[MAX_LINK_CHAIN];
	size_t count = 0;
	while (!append_own_name(&die, name)) {
		wrappers[count++] = die;
		if (!step_to_type(&die, count < COUNT_OF(wrappers), name))
			break;
	}
	while (count-- > 0)
		append_suffix(wrappers[count], count ? 0 : type->handle.dimension, name);
}
