#include "types/dwarf_types.h"

#include "base/limits.h"
#include "dwarf/dies.h"
#include "dwarf/values/operations.h"

#include <assert.h>

enum {
	AT_GO_EMBEDDED_FIELD = 0x2903,
	MAX_DIMENSIONS = 32,
};

static const struct type_reader dwarf_reader;

static struct type_handle handle_of(Dwarf_Die die)
{
	struct type_handle handle = {.reader = &dwarf_reader};
	static_assert(sizeof(die) <= sizeof(handle.words), "a handle holds a DIE");
	memcpy(handle.words, &die, sizeof(die));
	return handle;
}

Dwarf_Die handle_die(struct type_handle handle)
{
	Dwarf_Die die = {0};
	if (handle.reader == &dwarf_reader)
		memcpy(&die, handle.words, sizeof(die));
	return die;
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

Dwarf_Die type_die(const struct type *type)
{
	Dwarf_Die die = handle_die(type->handle);
	if (die.addr)
		strip(&die);
	return die;
}

static enum dwfind_type_kind kind_of_encoding(uint64_t encoding)
{
	switch (encoding) {
	case DW_ATE_float:
	case DW_ATE_complex_float:
	case DW_ATE_decimal_float:
		return DWFIND_TYPE_FLOAT;
	case DW_ATE_boolean:
		return DWFIND_TYPE_BOOLEAN;
	case DW_ATE_signed_char:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		return DWFIND_TYPE_CHARACTER;
	default:
		return DWFIND_TYPE_INTEGER;
	}
}

static void read_encoding(Dwarf_Die die, struct type *type)
{
	/* An enumeration may leave its encoding to the type beneath it. */
	bool is_enumeration = dwarf_tag(&die) == DW_TAG_enumeration_type;
	uint64_t encoding = DW_ATE_unsigned;
	if (!die_unsigned(&die, DW_AT_encoding, &encoding) && die_follow(&die, DW_AT_type, &die) &&
	    strip(&die) > 0)
		die_unsigned(&die, DW_AT_encoding, &encoding);
	type->kind = is_enumeration ? DWFIND_TYPE_ENUMERATION : kind_of_encoding(encoding);
	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	if (encoding == DW_ATE_complex_float || encoding == DW_ATE_decimal_float)
		type->float_form = encoding == DW_ATE_complex_float ? FLOAT_COMPLEX : FLOAT_DECIMAL;
}

static void read_pointer(Dwarf_Die die, enum dwfind_type_kind kind, struct type *type)
{
	Dwarf_Die root;
	uint8_t address_size;
	type->kind = kind;
	if (type->size == 0 && dwarf_diecu(&die, &root, &address_size, NULL))
		type->size = address_size;
}

/* Sizes that overflow are unknown. */
static uint64_t product(uint64_t a, uint64_t b)
{
	return __builtin_mul_overflow(a, b, &a) ? 0 : a;
}

/* The count is 0 for a flexible array, and for one whose length is a variable. */
static bool read_bound(Dwarf_Die *bound, uint64_t *first, uint64_t *count)
{
	Dwarf_Die root;
	Dwarf_Sword usual = 0;
	uint64_t last;
	if (dwarf_diecu(bound, &root, NULL, NULL))
		dwarf_default_lower_bound(dwarf_srclang(&root), &usual);
	*first = (uint64_t)usual;
	*count = 0;
	if (dwarf_hasattr(bound, DW_AT_byte_stride) ||
	    (dwarf_hasattr(bound, DW_AT_lower_bound) &&
	     !die_unsigned(bound, DW_AT_lower_bound, first)))
		return false;
	if (!die_unsigned(bound, DW_AT_count, count) &&
	    die_unsigned(bound, DW_AT_upper_bound, &last))
		*count = last - *first + 1;
	return true;
}

static struct type read_type(struct type_handle handle, unsigned depth);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_LINK_CHAIN bounds it. */
static struct type read_type_of(Dwarf_Die *die, unsigned depth)
{
	Dwarf_Die type;
	if (depth < MAX_LINK_CHAIN && die_follow(die, DW_AT_type, &type))
		return read_type(handle_of(type), depth + 1);
	return (struct type){.kind = dwarf_hasattr_integrate(die, DW_AT_type) ? DWFIND_TYPE_OTHER
									      : DWFIND_TYPE_VOID};
}

/*
 * An index strides over the later dimensions or, where the array lies column by column, over the
 * earlier ones. An array whose layout is in a descriptor stays unknown.
 */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_LINK_CHAIN bounds it. */
static void read_array(Dwarf_Die die, unsigned depth, struct type *type)
{
	uint64_t ordering = DW_ORD_row_major, first, count;
	die_unsigned(&die, DW_AT_ordering, &ordering);
	bool is_by_column = ordering == DW_ORD_col_major;
	if (dwarf_hasattr(&die, DW_AT_data_location))
		return;
	struct type array = {.kind = DWFIND_TYPE_ARRAY, .handle = type->handle};
	array.size = array.stride = read_type_of(&die, depth).size;
	unsigned own = type->handle.dimension, dimension = 0;
	for (Dwarf_Die bound = {0}; next_child_tagged(&die, DW_TAG_subrange_type, &bound);
	     dimension++) {
		if (dimension == MAX_DIMENSIONS || !read_bound(&bound, &first, &count))
			return;
		if (dimension == own) {
			array.first_index = (int64_t)first;
			array.count = count;
		} else if (is_by_column == (dimension < own)) {
			array.stride = product(array.stride, count);
		}
		if (dimension >= own)
			array.size = product(array.size, count);
	}
	/* A row of columns is not in one piece. */
	if (dimension == 0 || (is_by_column && own > 0))
		array.size = 0;
	*type = array;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_LINK_CHAIN bounds it. */
static struct type read_type(struct type_handle handle, unsigned depth)
{
	Dwarf_Die die = handle_die(handle);
	int tag = strip(&die);
	struct type type = {.kind = DWFIND_TYPE_OTHER, .handle = handle};
	if (tag > 0)
		die_unsigned(&die, DW_AT_byte_size, &type.size);
	switch (tag) {
	case 0:
		type.kind = DWFIND_TYPE_VOID;
		break;
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		read_encoding(die, &type);
		break;
	case DW_TAG_pointer_type:
		read_pointer(die, DWFIND_TYPE_POINTER, &type);
		break;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		read_pointer(die, DWFIND_TYPE_REFERENCE, &type);
		break;
	case DW_TAG_array_type:
		read_array(die, depth, &type);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_class_type:
		type.kind = DWFIND_TYPE_RECORD;
		type.is_union = tag == DW_TAG_union_type;
		type.is_declaration = dwarf_hasattr(&die, DW_AT_declaration);
		break;
	case DW_TAG_subroutine_type:
		type.kind = DWFIND_TYPE_FUNCTION;
		break;
	default:
		break;
	}
	return type;
}

static struct type describe(struct type_handle handle)
{
	return read_type(handle, 0);
}

struct type type_from(Dwarf_Die die)
{
	return describe(handle_of(die));
}

struct type type_of(Dwarf_Die *die)
{
	return read_type_of(die, 0);
}

static struct type target(const struct type *type)
{
	Dwarf_Die die = type_die(type), bound = {0};
	struct type_handle row = handle_of(die);
	row.dimension = type->handle.dimension + 1;
	for (unsigned dimension = 0; type->kind == DWFIND_TYPE_ARRAY &&
				     next_child_tagged(&die, DW_TAG_subrange_type, &bound);
	     dimension++)
		if (dimension == row.dimension)
			return describe(row);
	return type_of(&die);
}

static struct type type_of_member(const struct member *member)
{
	Dwarf_Die die = handle_die(member->handle);
	return type_of(&die);
}

/* Before DWARF 3, even a fixed offset is an expression. */
static bool member_byte_offset(Dwarf_Die *die, uint64_t *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	*offset = 0;
	if (!dwarf_attr(die, DW_AT_data_member_location, &attribute))
		return true;
	if (dwarf_formblock(&attribute, &block) != 0)
		return dwarf_formudata(&attribute, offset) == 0;
	struct cursor cursor = cursor_over((struct bytes){block.data, block.length}, false);
	struct operation op = operation_read(&cursor, (struct operand_sizes){0});
	*offset = op.first;
	return op.code == DW_OP_plus_uconst && !cursor.failed && cursor_left(&cursor) == 0;
}

/* DW_AT_bit_offset counts from the high bit of a container, and is negative in a packed one. */
static uint64_t old_bit_offset(Dwarf_Die *die, uint64_t bit_size)
{
	uint64_t from_high_bit;
	if (!die_unsigned(die, DW_AT_bit_offset, &from_high_bit))
		return 0;
	uint64_t container = type_of(die).size;
	die_unsigned(die, DW_AT_byte_size, &container);
	const char *ident = elf_getident(dwarf_getelf(dwarf_cu_getdwarf(die->cu)), NULL);
	return ident && ident[EI_DATA] == ELFDATA2MSB ? from_high_bit
						      : 8 * container - from_high_bit - bit_size;
}

/* Go's embedded fields have names, and lend their members all the same. */
static struct member read_member(Dwarf_Die *die)
{
	struct member member = {.kind = MEMBER_FIXED, .handle = handle_of(*die)};
	Dwarf_Attribute attribute;
	uint64_t bytes;
	if (dwarf_tag(die) != DW_TAG_inheritance)
		member.name = dwarf_diename(die);
	dwarf_formflag(dwarf_attr(die, AT_GO_EMBEDDED_FIELD, &attribute), &member.lends_members);
	member.lends_members |= !member.name && dwarf_tag(die) != DW_TAG_variable;
	die_unsigned(die, DW_AT_bit_size, &member.bit_size);
	if (dwarf_tag(die) == DW_TAG_variable || dwarf_hasattr(die, DW_AT_declaration))
		member.kind = MEMBER_STATIC;
	else if (!member_byte_offset(die, &bytes))
		member.kind = MEMBER_COMPUTED;
	else if (!die_unsigned(die, DW_AT_data_bit_offset, &member.bit_offset))
		member.bit_offset = 8 * bytes + old_bit_offset(die, member.bit_size);
	return member;
}

static bool next_member(const struct type *record, struct member *member)
{
	Dwarf_Die child = handle_die(member->handle);
	Dwarf_Die parent = child.addr ? child : type_die(record);
	while (next_child(&parent, &child)) {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_member || tag == DW_TAG_variable || tag == DW_TAG_inheritance) {
			*member = read_member(&child);
			return true;
		}
	}
	return false;
}

static bool next_enumerator(const struct type *type, struct enumerator *enumerator)
{
	Dwarf_Die parent = type_die(type), child = handle_die(enumerator->handle);
	while (next_child_tagged(&parent, DW_TAG_enumerator, &child)) {
		*enumerator = (struct enumerator){dwarf_diename(&child), 0, handle_of(child)};
		if (enumerator->name &&
		    die_unsigned(&child, DW_AT_const_value, &enumerator->number))
			return true;
	}
	return false;
}

static bool find_child(const struct type *record, int tag, Dwarf_Die *child)
{
	Dwarf_Die parent = type_die(record);
	*child = (Dwarf_Die){0};
	return next_child_tagged(&parent, tag, child);
}

static bool discriminant(const struct type *record, struct member *member)
{
	Dwarf_Die die;
	if (!find_child(record, DW_TAG_variant_part, &die) || !die_follow(&die, DW_AT_discr, &die))
		return false;
	*member = read_member(&die);
	return true;
}

/* LLVM writes a signed number in the fewest bytes, and only the discriminant's type tells. */
static bool read_variant_number(const struct type *record, Dwarf_Die *die, uint64_t *number)
{
	Dwarf_Attribute attribute;
	struct member member;
	if (discriminant(record, &member) && type_of_member(&member).is_signed)
		return dwarf_formsdata(dwarf_attr(die, DW_AT_discr_value, &attribute),
				       (Dwarf_Sword *)number) == 0;
	return die_unsigned(die, DW_AT_discr_value, number);
}

static bool next_variant(const struct type *record, struct variant *variant)
{
	Dwarf_Die part, die = handle_die(variant->handle), member = {0};
	if (!find_child(record, DW_TAG_variant_part, &part) ||
	    !next_child_tagged(&part, DW_TAG_variant, &die))
		return false;
	*variant = (struct variant){.is_default = !dwarf_hasattr(&die, DW_AT_discr_value),
				    .handle = handle_of(die)};
	if (next_child_tagged(&die, DW_TAG_member, &member) &&
	    !dwarf_hasattr(&die, DW_AT_discr_list) &&
	    (variant->is_default || read_variant_number(record, &die, &variant->number)))
		variant->member = read_member(&member);
	return true;
}

static struct type parameter(const struct type *record)
{
	Dwarf_Die die;
	return find_child(record, DW_TAG_template_type_parameter, &die)
		       ? type_of(&die)
		       : (struct type){.kind = DWFIND_TYPE_VOID};
}

static const char *tag_of(const struct type *type)
{
	Dwarf_Die die = type_die(type);
	return dwarf_diename(&die);
}

static const struct type_reader dwarf_reader = {
	describe,     target,	    type_of_member, next_member, next_enumerator,
	discriminant, next_variant, parameter,	    tag_of,	 dwarf_type_name,
};
