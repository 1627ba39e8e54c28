#include "functions/template_arguments.h"

#include "dwarf/dies.h"
#include "types/dwarf_types.h"

#include <inttypes.h>

static void append_value(Dwarf_Die *parameter, struct text *text)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword value;
	if (dwarf_formsdata(dwarf_attr(parameter, DW_AT_const_value, &attribute), &value) != 0)
		text_append(text, "?");
	else if (type_of(parameter).kind == DWFIND_TYPE_BOOLEAN)
		text_append(text, value ? "true" : "false");
	else
		text_printf(text, "%" PRId64, (int64_t)value);
}

static void append_argument(Dwarf_Die *parameter, struct text *text)
{
	int tag = dwarf_tag(parameter);
	if (tag != DW_TAG_template_type_parameter && tag != DW_TAG_template_value_parameter)
		return;
	text_append(text, text->bytes.count > 0 ? ", " : "");
	if (tag == DW_TAG_template_type_parameter)
		type_name_of(parameter, text);
	else
		append_value(parameter, text);
}

struct dwfind_error *add_template_arguments(struct debuginfo *info, die_id function,
					    struct arena *arena, const char **name)
{
	Dwarf_Die declaration;
	AUTO_ERROR struct dwfind_error *error = debuginfo_die(info, function, &declaration);
	if (error)
		return take_if_fatal(&error);
	AUTO_TEXT struct text arguments = {0};
	for (Dwarf_Die child = {0}; next_child(&declaration, &child);) {
		append_argument(&child, &arguments);
		for (Dwarf_Die member = {0};
		     dwarf_tag(&child) == DW_TAG_GNU_template_parameter_pack &&
		     next_child(&child, &member);)
			append_argument(&member, &arguments);
	}
	if (arguments.bytes.count > 0)
		TRY_ALLOC(*name = arena_printf(arena, "%s<%s>", *name, text_string(&arguments)));
	return NULL;
}
