#include "dwarf/names.h"

#include "base/error.h"

#include <dwarf.h>
#include <elfutils/known-dwarf.h>
#include <stdio.h>

struct constant {
	unsigned value;
	const char *name;
};

#define DWARF_ONE_KNOWN_DW_TAG(name, value) {value, #value},
#define DWARF_ONE_KNOWN_DW_AT(name, value) {value, #value},
#define DWARF_ONE_KNOWN_DW_FORM(name, value) {value, #value},
#define DWARF_ONE_KNOWN_DW_OP(name, value) {value, #value},
#define DWARF_ONE_KNOWN_DW_INL(name, value) {value, #value},

static const struct constant TAGS[] = {DWARF_ALL_KNOWN_DW_TAG};
static const struct constant ATTRIBUTES[] = {DWARF_ALL_KNOWN_DW_AT};
static const struct constant FORMS[] = {DWARF_ALL_KNOWN_DW_FORM};
static const struct constant OPERATIONS[] = {DWARF_ALL_KNOWN_DW_OP};
static const struct constant INLININGS[] = {DWARF_ALL_KNOWN_DW_INL};

static struct constant_name name_among(const struct constant *known, size_t count, unsigned value)
{
	const struct constant *found = known;
	while (found < known + count && found->value != value)
		found++;
	struct constant_name name;
	if (found < known + count)
		(void)snprintf(name.text, sizeof(name.text), "%s", found->name);
	else
		(void)snprintf(name.text, sizeof(name.text), "0x%x", value);
	return name;
}

struct constant_name tag_name(unsigned tag)
{
	return name_among(TAGS, COUNT_OF(TAGS), tag);
}

struct constant_name attribute_name(unsigned attribute)
{
	return name_among(ATTRIBUTES, COUNT_OF(ATTRIBUTES), attribute);
}

struct constant_name form_name(unsigned form)
{
	return name_among(FORMS, COUNT_OF(FORMS), form);
}

struct constant_name operation_name(unsigned operation)
{
	return name_among(OPERATIONS, COUNT_OF(OPERATIONS), operation);
}

struct constant_name inlining_name(unsigned inlining)
{
	return name_among(INLININGS, COUNT_OF(INLININGS), inlining);
}
