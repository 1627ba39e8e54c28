#include "types/types.h"

#include "base/limits.h"

#include <dwarf.h>

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result)
{
	Dwarf_Attribute storage;
	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &storage), result) != NULL;
}

bool die_unsigned(Dwarf_Die *die, unsigned attribute, uint64_t *number)
{
	Dwarf_Attribute storage;
	return dwarf_formudata(dwarf_attr(die, attribute, &storage), number) == 0;
}

static bool is_alias(int tag)
{
	return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
	       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type ||
	       tag == DW_TAG_immutable_type;
}

/* Steps to the type that `die` stands for. Gives its tag, 0 for void, or -1. */
static int strip(Dwarf_Die *die)
{
	for (unsigned links = 0; links < MAX_LINK_CHAIN; links++) {
		int tag = dwarf_tag(die);
		bool is_stub = dwarf_hasattr(die, DW_AT_signature);
		if (!is_stub && !is_alias(tag))
			return tag == DW_TAG_invalid ? -1 : tag;
		if (!is_stub && !dwarf_hasattr_integrate(die, DW_AT_type))
			return 0;
		if (!die_follow(die, is_stub ? DW_AT_signature : DW_AT_type, die))
			break;
	}
	return -1;
}

static void read_encoding(struct type *type)
{
	/* An enumeration may leave its encoding to the type beneath it. */
	Dwarf_Die base = type->die;
	uint64_t encoding = DW_ATE_unsigned;
	if (!die_unsigned(&base, DW_AT_encoding, &encoding) &&
	    die_follow(&base, DW_AT_type, &base) && strip(&base) > 0)
		die_unsigned(&base, DW_AT_encoding, &encoding);
	bool is_float = encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
			encoding == DW_ATE_decimal_float;
	type->kind = is_float ? TYPE_FLOAT : TYPE_INTEGER;
	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

static void read_pointer(struct type *type, enum type_kind kind)
{
	Dwarf_Die root;
	uint8_t address_size;
	type->kind = kind;
	if (type->size == 0 && dwarf_diecu(&type->die, &root, &address_size, NULL))
		type->size = address_size;
}

/* 0 for a flexible array, and for one whose length is a variable. */
static uint64_t bound_count(Dwarf_Die *bound)
{
	uint64_t count = 0, first = 0, last;
	if (die_unsigned(bound, DW_AT_count, &count) ||
	    !die_unsigned(bound, DW_AT_upper_bound, &last))
		return count;
	die_unsigned(bound, DW_AT_lower_bound, &first);
	return last - first + 1;
}

/* Gives false where the array has no such dimension. */
static bool find_bound(Dwarf_Die array, unsigned dimension, Dwarf_Die *bound)
{
	if (dwarf_child(&array, bound) != 0)
		return false;
	do {
		if (dwarf_tag(bound) == DW_TAG_subrange_type && dimension-- == 0)
			return true;
	} while (dwarf_siblingof(bound, bound) == 0);
	return false;
}

/* All but the size of an array. */
static struct type read_shallow(Dwarf_Die die)
{
	int tag = strip(&die);
	struct type type = {.kind = TYPE_OTHER, .die = die};
	if (tag > 0)
		die_unsigned(&die, DW_AT_byte_size, &type.size);
	switch (tag) {
	case 0:
		type.kind = TYPE_VOID;
		break;
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		read_encoding(&type);
		break;
	case DW_TAG_pointer_type:
		read_pointer(&type, TYPE_POINTER);
		break;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		read_pointer(&type, TYPE_REFERENCE);
		break;
	case DW_TAG_array_type:
		type.kind = TYPE_ARRAY;
		break;
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_class_type:
		type.kind = TYPE_RECORD;
		type.is_declaration = dwarf_hasattr(&die, DW_AT_declaration);
		break;
	default:
		break;
	}
	return type;
}

static struct type shallow_type_of(Dwarf_Die *die)
{
	Dwarf_Die type;
	if (die_follow(die, DW_AT_type, &type))
		return read_shallow(type);
	return (struct type){.kind = dwarf_hasattr_integrate(die, DW_AT_type) ? TYPE_OTHER
									      : TYPE_VOID};
}

static struct type shallow_target(struct type type)
{
	Dwarf_Die bound;
	if (type.kind != TYPE_ARRAY || !find_bound(type.die, type.dimension + 1, &bound))
		return shallow_type_of(&type.die);
	type.dimension++;
	return type;
}

static uint64_t array_count(const struct type *array)
{
	Dwarf_Die bound;
	return find_bound(array->die, array->dimension, &bound) ? bound_count(&bound) : 0;
}

static struct type measured(struct type type)
{
	if (type.kind != TYPE_ARRAY)
		return type;
	type.count = array_count(&type);
	uint64_t count = 1;
	struct type element = type;
	for (unsigned links = 0; count && element.kind == TYPE_ARRAY; links++) {
		if (links == MAX_LINK_CHAIN ||
		    __builtin_mul_overflow(count, array_count(&element), &count))
			count = 0;
		element = shallow_target(element);
	}
	if (__builtin_mul_overflow(count, element.size, &type.size))
		type.size = 0;
	return type;
}

struct type type_from(Dwarf_Die die)
{
	return measured(read_shallow(die));
}

struct type type_of(Dwarf_Die *die)
{
	return measured(shallow_type_of(die));
}

struct type type_target(const struct type *type)
{
	return measured(shallow_target(*type));
}

bool type_is_scalar(const struct type *type)
{
	return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT ||
	       type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE;
}
