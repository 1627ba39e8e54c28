/* The Itanium ABI passes a class by value if copying, moving and destroying it are all trivial. */
#include "values/class_passing.h"

#include "dwarf/dies.h"
#include "types/dwarf_types.h"

enum {
	MAX_RECORDS = 256,
};

static enum passing combine(enum passing a, enum passing b)
{
	return a == PASSING_REFERENCE || b == PASSING_VALUE ? a : b;
}

static bool copies_or_moves(const struct type *record, Dwarf_Die method, const char *name)
{
	const char *tag = type_tag(record);
	size_t length = strcspn(tag, "<");
	if (strncmp(name, tag, length) != 0 || name[length] != '\0')
		return false;
	Dwarf_Die parameter = {0};
	while (next_parameter(&method, &parameter)) {
		if (dwarf_hasattr(&parameter, DW_AT_artificial))
			continue;
		struct type type = type_of(&parameter), target = type_target(&type);
		return type.kind == DWFIND_TYPE_REFERENCE && strcmp(type_tag(&target), tag) == 0;
	}
	return false;
}

/* GCC lists an implicit method only where it is not trivial, and then a member tells why. */
static enum passing by_own_methods(const struct type *record)
{
	Dwarf_Die die = type_die(record), method = {0};
	bool can_copy = false, has_deleted = false;
	while (next_child_tagged(&die, DW_TAG_subprogram, &method)) {
		const char *name = dwarf_diename(&method) ?: "";
		uint64_t defaulted = DW_DEFAULTED_no;
		die_unsigned(&method, DW_AT_defaulted, &defaulted);
		if (dwarf_hasattr(&method, DW_AT_virtuality))
			return PASSING_REFERENCE;
		if (name[0] != '~' && !copies_or_moves(record, method, name))
			continue;
		if (dwarf_hasattr(&method, DW_AT_deleted)) {
			has_deleted = true;
		} else if (defaulted == DW_DEFAULTED_in_class ||
			   dwarf_hasattr(&method, DW_AT_artificial)) {
			can_copy |= name[0] != '~';
		} else {
			/* Before version 5, strict DWARF has no word for "= default". */
			Dwarf_Half version = 0;
			dwarf_cu_info(die.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
			return version >= 5 ? PASSING_REFERENCE : PASSING_UNKNOWN;
		}
	}
	return has_deleted && !can_copy ? PASSING_UNKNOWN : PASSING_VALUE;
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
