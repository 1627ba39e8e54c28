#include "find/names/overloads.h"

#include "base/demangle.h"
#include "find/names/type_spelling.h"
#include "types/dwarf_types.h"

#include <dwarf.h>

static bool has_const(struct slice text)
{
	return text.length > 0 && memmem(text.start, text.length, "const", strlen("const"));
}

static size_t count_ampersands(struct slice text)
{
	size_t count = 0;
	for (size_t i = 0; i < text.length; i++)
		count += text.start[i] == '&';
	return count;
}

/* A const, & or && that is left out matches any. */
static bool qualifiers_match(struct slice typed, struct slice recorded)
{
	size_t ampersands = count_ampersands(typed);
	return (!has_const(typed) || has_const(recorded)) &&
	       (ampersands == 0 || ampersands == count_ampersands(recorded));
}

/* `parameters`, which lack their const, stand in for the mangled ones unless they are NULL. */
static bool signature_matches(const struct name_part *typed, const char *mangled,
			      const char *parameters)
{
	AUTO_FREE char *signature = mangled ? demangle(mangled, DEMANGLE_SIGNATURE) : NULL;
	if (!signature)
		return parameters &&
		       types_match_but_for_const(typed->parameters, slice_of(parameters));
	struct name_parts parts;
	name_split(slice_of(signature), &parts);
	const struct name_part *recorded = &parts.items[parts.count - 1];
	if (recorded->parameters.length == 0 ||
	    !qualifiers_match(typed->qualifiers, recorded->qualifiers))
		return false;
	if (!parameters)
		return types_match(typed->parameters, recorded->parameters);
	return has_const(typed->parameters) == has_const(recorded->parameters) &&
	       types_match_but_for_const(typed->parameters, slice_of(parameters));
}

bool mangled_overload_matches(const struct name_part *typed, const char *mangled)
{
	return signature_matches(typed, mangled, NULL);
}

static void append_declared_parameters(Dwarf_Die *function, struct text *text)
{
	const char *separator = "";
	text_append(text, "(");
	Dwarf_Die child;
	for (int status = dwarf_child(function, &child); status == 0;
	     status = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		if ((tag != DW_TAG_formal_parameter && tag != DW_TAG_unspecified_parameters) ||
		    dwarf_hasattr(&child, DW_AT_artificial))
			continue;
		text_append(text, separator);
		separator = ", ";
		if (tag == DW_TAG_formal_parameter)
			type_name_of(&child, text);
		else
			text_append(text, "...");
	}
	text_append(text, ")");
}

struct dwfind_error *overload_matches(const struct name_part *typed, struct debuginfo *info,
				      const struct identity *identity, bool *matches)
{
	*matches = signature_matches(typed, identity->linkage_name, NULL);
	if (*matches)
		return NULL;
	Dwarf_Die declaration;
	TRY(debuginfo_die(info, identity->last, &declaration));
	AUTO_TEXT struct text declared = {0};
	append_declared_parameters(&declaration, &declared);
	TRY_ALLOC(!declared.failed);
	*matches = signature_matches(typed, identity->linkage_name, text_string(&declared));
	return NULL;
}
