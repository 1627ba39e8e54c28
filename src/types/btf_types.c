#include "types/btf_types.h"

#include "base/limits.h"

#include <inttypes.h>

/* What the words of a handle hold. */
enum {
	ID,
	FILE_POINTER,
	POSITION, /* Of the member or the enumerator after this one. */
};

static const struct type_reader btf_reader;

static struct type_handle handle_of(const struct btf_file *file, uint32_t id, uint32_t position)
{
	return (struct type_handle){.reader = &btf_reader,
				    .words = {id, (uintptr_t)file, position}};
}

static const struct btf_file *file_of(struct type_handle handle)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (const struct btf_file *)handle.words[FILE_POINTER];
}

static bool is_alias(const struct btf_type *type)
{
	return btf_is_typedef(type) || btf_is_mod(type);
}

/* The type that `*id` stands for, whose number it gets. NULL for damage. */
static const struct btf_type *strip(const struct btf_file *file, uint32_t *id)
{
	for (unsigned links = 0; links < MAX_LINK_CHAIN; links++) {
		const struct btf_type *type = btf_file_type(file, *id);
		if (!type || !is_alias(type))
			return type;
		*id = type->type;
	}
	return NULL;
}

static const struct btf_type *stripped(struct type_handle handle)
{
	uint32_t id = (uint32_t)handle.words[ID];
	return strip(file_of(handle), &id);
}

/* Unless it is asked for floats, pahole writes them as integers. It marks no type as a character.
 */
static void read_number(const struct btf_file *file, const struct btf_type *own, struct type *type)
{
	const char *name = btf_file_name(file, own->name_off) ?: "";
	type->size = own->size;
	if (strstr(name, "complex"))
		type->float_form = FLOAT_COMPLEX;
	else if (starts_with(name, "_Decimal"))
		type->float_form = FLOAT_DECIMAL;
	if (btf_is_float(own) || type->float_form || strcasestr(name, "float") ||
	    strstr(name, "double")) {
		type->kind = DWFIND_TYPE_FLOAT;
		return;
	}
	type->kind = btf_int_encoding(own) & BTF_INT_BOOL ? DWFIND_TYPE_BOOLEAN
		     : own->size == 1			  ? DWFIND_TYPE_CHARACTER
							  : DWFIND_TYPE_INTEGER;
	type->is_signed = btf_int_encoding(own) & BTF_INT_SIGNED;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_LINK_CHAIN bounds it. */
static struct type read_type(const struct btf_file *file, uint32_t id, unsigned depth)
{
	struct type type = {.kind = DWFIND_TYPE_OTHER, .handle = handle_of(file, id, 0)};
	const struct btf_type *own = depth < MAX_LINK_CHAIN ? strip(file, &id) : NULL;
	switch (own ? btf_kind(own) : NR_BTF_KINDS) {
	case BTF_KIND_UNKN:
		type.kind = DWFIND_TYPE_VOID;
		break;
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
		read_number(file, own, &type);
		break;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		type.kind = DWFIND_TYPE_ENUMERATION;
		type.is_signed = btf_kflag(own);
		type.size = own->size;
		break;
	case BTF_KIND_PTR:
		type.kind = DWFIND_TYPE_POINTER;
		type.size = file->address_size;
		break;
	case BTF_KIND_ARRAY:
		type.kind = DWFIND_TYPE_ARRAY;
		type.count = btf_array(own)->nelems;
		type.stride = read_type(file, btf_array(own)->type, depth + 1).size;
		if (__builtin_mul_overflow(type.count, type.stride, &type.size))
			type.size = 0;
		break;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		type.kind = DWFIND_TYPE_RECORD;
		type.is_union = btf_is_union(own);
		type.is_declaration = file->has_outline && id < file->first_own;
		type.size = own->size;
		break;
	case BTF_KIND_FWD:
		type.kind = DWFIND_TYPE_RECORD;
		type.is_union = btf_kflag(own);
		type.is_declaration = true;
		break;
	case BTF_KIND_FUNC_PROTO:
		type.kind = DWFIND_TYPE_FUNCTION;
		break;
	default:
		break;
	}
	return type;
}

struct type type_from_btf(const struct btf_file *file, uint32_t id)
{
	return read_type(file, id, 0);
}

static struct type describe(struct type_handle handle)
{
	return type_from_btf(file_of(handle), (uint32_t)handle.words[ID]);
}

static struct type target(const struct type *type)
{
	const struct btf_type *own = stripped(type->handle);
	if (!own || !(btf_is_ptr(own) || btf_is_array(own)))
		return (struct type){.kind = DWFIND_TYPE_VOID};
	return type_from_btf(file_of(type->handle),
			     btf_is_array(own) ? btf_array(own)->type : own->type);
}

static struct type type_of_member(const struct member *member)
{
	return describe(member->handle);
}

/* In a record with no kind flag, a bit-field has an integer type of its own. */
static void read_old_bit_field(struct member *member)
{
	const struct btf_type *type = stripped(member->handle);
	if (!type || !btf_is_int(type) || btf_int_bits(type) == 8 * (uint64_t)type->size)
		return;
	member->bit_offset += btf_int_offset(type);
	member->bit_size = btf_int_bits(type);
}

static bool next_member(const struct type *record, struct member *member)
{
	const struct btf_file *file = file_of(record->handle);
	const struct btf_type *own = stripped(record->handle);
	uint32_t position = (uint32_t)member->handle.words[POSITION];
	if (!btf_is_composite(own) || position >= btf_vlen(own))
		return false;
	const struct btf_member *next = &btf_members(own)[position];
	const char *name = btf_file_name(file, next->name_off);
	*member = (struct member){MEMBER_FIXED,
				  !name,
				  name,
				  btf_member_bit_offset(own, position),
				  btf_member_bitfield_size(own, position),
				  handle_of(file, next->type, position + 1)};
	if (!btf_kflag(own))
		read_old_bit_field(member);
	return true;
}

static bool next_enumerator(const struct type *type, struct enumerator *enumerator)
{
	const struct btf_file *file = file_of(type->handle);
	const struct btf_type *own = stripped(type->handle);
	for (uint32_t i = (uint32_t)enumerator->handle.words[POSITION]; i < btf_vlen(own); i++) {
		enumerator->handle = handle_of(file, 0, i + 1);
		if (btf_is_enum64(own)) {
			enumerator->name = btf_file_name(file, btf_enum64(own)[i].name_off);
			enumerator->number = btf_enum64_value(&btf_enum64(own)[i]);
		} else {
			int32_t number = btf_enum(own)[i].val;
			enumerator->name = btf_file_name(file, btf_enum(own)[i].name_off);
			enumerator->number = type->is_signed ? (uint64_t)number : (uint32_t)number;
		}
		/* A wide enumeration that is not an ENUM64 has lost the high half of each value. */
		if (enumerator->name && (btf_is_enum64(own) || own->size <= sizeof(int32_t)))
			return true;
	}
	return false;
}

static const char *tag_of(const struct type *type)
{
	const struct btf_type *own = stripped(type->handle);
	return own ? btf_file_name(file_of(type->handle), own->name_off) : NULL;
}

static const char *keyword_of(const struct btf_type *type)
{
	if (btf_is_union(type) || (btf_is_fwd(type) && btf_kflag(type)))
		return "union ";
	if (btf_is_struct(type) || btf_is_fwd(type))
		return "struct ";
	return btf_is_any_enum(type) ? "enum " : "";
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_LINK_CHAIN bounds it. */
static void append_name(const struct btf_file *file, uint32_t id, unsigned depth, struct text *name)
{
	const struct btf_type *type = depth < MAX_LINK_CHAIN ? btf_file_type(file, id) : NULL;
	if (!type) {
		text_append(name, "(unknown_type)");
	} else if (btf_is_void(type) || btf_is_func_proto(type)) {
		text_append(name, btf_is_void(type) ? "void" : "(function_type)");
	} else if (btf_is_ptr(type) || btf_is_mod(type)) {
		append_name(file, type->type, depth + 1, name);
		text_append(name, btf_is_ptr(type) ? "*" : "");
	} else if (btf_is_array(type)) {
		AUTO_TEXT struct text bounds = {0};
		for (; type && btf_is_array(type) && depth < MAX_LINK_CHAIN; depth++) {
			/* A precision of 0 writes nothing for the count of a flexible array. */
			text_printf(&bounds, "[%.0" PRIu32 "]", btf_array(type)->nelems);
			type = btf_file_type(file, id = btf_array(type)->type);
		}
		append_name(file, id, depth, name);
		text_append(name, text_string(&bounds));
	} else {
		text_printf(name, "%s%s", keyword_of(type),
			    btf_file_name(file, type->name_off) ?: "{...}");
	}
}

static void write_name(const struct type *type, struct text *name)
{
	append_name(file_of(type->handle), (uint32_t)type->handle.words[ID], 0, name);
}

static const struct type_reader btf_reader = {
	.describe = describe,
	.target = target,
	.member_type = type_of_member,
	.next_member = next_member,
	.next_enumerator = next_enumerator,
	.tag = tag_of,
	.write_name = write_name,
};

const struct btf_file *type_btf(const struct type *type)
{
	return type->handle.reader == &btf_reader ? file_of(type->handle) : NULL;
}
