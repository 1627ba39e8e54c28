/* The Itanium ABI passes a class by value if copying, moving and destroying it are all trivial. */
#include "values/class_passing.h"

#include "dwarf/dies.h"
#include "types/dwarf_types.h"

#include <ctype.h>

enum {
	MAX_RECORDS = 256,
};

static enum passing combine(enum passing a, enum passing b)
{
	return a == PASSING_REFERENCE || b == PASSING_VALUE ? a : b;
}

enum special_method {
	SPECIAL_NONE = 0,
	SPECIAL_COPY = 1 << 0,
	SPECIAL_MOVE = 1 << 1,
	SPECIAL_DESTROY = 1 << 2,
};

static enum special_method special_method_of(const struct type *record, Dwarf_Die method)
{
	const char *tag = type_tag(record), *name = dwarf_diename(&method) ?: "";
	size_t length = strcspn(tag, "<");
	if (name[0] == '~')
		return SPECIAL_DESTROY;
	if (strncmp(name, tag, length) != 0 || name[length] != '\0')
		return SPECIAL_NONE;
	Dwarf_Die parameter = {0};
	while (next_parameter(&method, &parameter)) {
		if (dwarf_hasattr(&parameter, DW_AT_artificial))
			continue;
		struct type type = type_of(&parameter), target = type_target(&type);
		if (type.kind != DWFIND_TYPE_REFERENCE || strcmp(type_tag(&target), tag) != 0)
			break;
		Dwarf_Die reference = type_die(&type);
		return dwarf_tag(&reference) == DW_TAG_rvalue_reference_type ? SPECIAL_MOVE
									     : SPECIAL_COPY;
	}
	return SPECIAL_NONE;
}

/* GCC lists an implicit method only where it is not trivial, and then a member tells why. */
static enum passing by_own_methods(const struct type *record)
{
	Dwarf_Die die = type_die(record), method = {0};
	unsigned deleted = 0, defaulted = 0, provided = 0;
	while (next_child_tagged(&die, DW_TAG_subprogram, &method)) {
		uint64_t how = DW_DEFAULTED_no;
		die_unsigned(&method, DW_AT_defaulted, &how);
		if (dwarf_hasattr(&method, DW_AT_virtuality))
			return PASSING_REFERENCE;
		enum special_method special = special_method_of(record, method);
		if (dwarf_hasattr(&method, DW_AT_deleted))
			deleted |= special;
		else if (how == DW_DEFAULTED_in_class || dwarf_hasattr(&method, DW_AT_artificial))
			defaulted |= special;
		else
			provided |= special;
	}
	if (provided & ~defaulted) {
		/* Before version 5, strict DWARF has no word for "= default". */
		Dwarf_Half version = 0;
		dwarf_cu_info(die.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
		return version >= 5 ? PASSING_REFERENCE : PASSING_UNKNOWN;
	}
	/*
	 * A method that is both has constraints, and DWARF does not say which holds. The standard
	 * library, whose names are reserved, takes the trivial one where the members allow it.
	 */
	const char *tag = type_tag(record);
	if (provided && !(tag[0] == '_' && isupper((unsigned char)tag[1])))
		return PASSING_UNKNOWN;
	return deleted && !(defaulted & ~SPECIAL_DESTROY) ? PASSING_UNKNOWN : PASSING_VALUE;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_RECORDS bounds it. */
static enum passing by_methods(struct type type, unsigned *visits)
{
	while (type.kind == DWFIND_TYPE_ARRAY && ++*visits < MAX_RECORDS)
		type = type_target(&type);
	if (type_is_scalar(&type))
		return PASSING_VALUE;
	if (type.kind != DWFIND_TYPE_RECORD || type.is_declaration || ++*visits > MAX_RECORDS)
		return PASSING_UNKNOWN;
	enum passing passing = by_own_methods(&type);
	for (struct member member = {0}; type_next_member(&type, &member);)
		if (member.kind != MEMBER_STATIC)
			passing =
				combine(passing, member.kind == MEMBER_FIXED
							 ? by_methods(member_type(&member), visits)
							 : PASSING_UNKNOWN);
	return passing;
}

enum passing passing_by_methods(const struct type *type)
{
	return by_methods(*type, &(unsigned){0});
}
