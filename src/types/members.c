/* Finding a member of a record, and where it lies. */
#include "base/limits.h"
#include "dwarf/values/operations.h"
#include "types/types.h"

#include <dwarf.h>

enum {
	MAX_MEMBER_VISITS = 1 << 20, /* Records that hold each other would never end a search. */
	MAX_LISTED_MEMBERS = 40,
};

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
static uint64_t old_bit_offset(Dwarf_Die *die, const struct member *member, bool big_endian)
{
	uint64_t from_high_bit;
	uint64_t container = member->type.size;
	if (!die_unsigned(die, DW_AT_bit_offset, &from_high_bit))
		return 0;
	die_unsigned(die, DW_AT_byte_size, &container);
	return big_endian ? from_high_bit : 8 * container - from_high_bit - member->bit_size;
}

static struct member read_member(Dwarf_Die *die, bool big_endian)
{
	struct member member = {.kind = MEMBER_FIXED, .die = *die, .type = type_of(die)};
	uint64_t bytes;
	die_unsigned(die, DW_AT_bit_size, &member.bit_size);
	if (dwarf_tag(die) == DW_TAG_variable || dwarf_hasattr(die, DW_AT_declaration))
		member.kind = MEMBER_STATIC;
	else if (!member_byte_offset(die, &bytes))
		member.kind = MEMBER_COMPUTED;
	else if (!die_unsigned(die, DW_AT_data_bit_offset, &member.bit_offset))
		member.bit_offset = 8 * bytes + old_bit_offset(die, &member, big_endian);
	return member;
}

struct member_search {
	const char *name;
	bool big_endian;
	struct type_completer completer;
	unsigned visits;
};

static bool is_member(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_member || dwarf_tag(die) == DW_TAG_variable;
}

/* Go's embedded fields have names, and lend their members all the same. */
static bool lends_members(Dwarf_Die *die)
{
	enum {
		AT_GO_EMBEDDED_FIELD = 0x2903
	};
	Dwarf_Attribute attribute;
	bool is_embedded = false;
	dwarf_formflag(dwarf_attr(die, AT_GO_EMBEDDED_FIELD, &attribute), &is_embedded);
	return dwarf_tag(die) == DW_TAG_inheritance ||
	       (dwarf_tag(die) == DW_TAG_member && (is_embedded || !dwarf_diename(die)));
}

/* A record's own members hide those that it takes from others. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_LINK_CHAIN bounds it. */
static struct dwfind_error *search_record(struct member_search *search, struct type record,
					  unsigned depth, struct member *found)
{
	Dwarf_Die first;
	if (record.kind != TYPE_RECORD || depth == MAX_LINK_CHAIN)
		return NULL;
	if (record.is_declaration)
		TRY(search->completer.complete(search->completer.data, &record));
	if (dwarf_child(&record.die, &first) != 0)
		return NULL;

	Dwarf_Die child = first;
	do {
		if (++search->visits > MAX_MEMBER_VISITS)
			return NULL;
		if (is_member(&child) &&
		    compare_strings(dwarf_diename(&child), search->name) == 0) {
			*found = read_member(&child, search->big_endian);
			return NULL;
		}
	} while (dwarf_siblingof(&child, &child) == 0);

	child = first;
	do {
		if (!lends_members(&child))
			continue;
		struct member holder = read_member(&child, search->big_endian);
		TRY(search_record(search, holder.type, depth + 1, found));
		if (found->kind == MEMBER_FIXED) {
			found->kind = holder.kind;
			found->bit_offset += holder.bit_offset;
		}
	} while (found->kind == MEMBER_ABSENT && dwarf_siblingof(&child, &child) == 0);
	return NULL;
}

struct dwfind_error *type_member(const struct type *record, const char *name, bool big_endian,
				 struct type_completer completer, struct member *member)
{
	struct member_search search = {name, big_endian, completer, 0};
	*member = (struct member){.kind = MEMBER_ABSENT};
	return search_record(&search, *record, 0, member);
}

void type_list_members(const struct type *record, struct text *names)
{
	Dwarf_Die parent = record->die;
	Dwarf_Die child;
	size_t count = 0;
	if (dwarf_child(&parent, &child) != 0)
		return;
	do {
		const char *name =
			dwarf_tag(&child) == DW_TAG_member ? dwarf_diename(&child) : NULL;
		if (name && ++count <= MAX_LISTED_MEMBERS)
			text_printf(names, "%s%s", count > 1 ? ", " : "", name);
	} while (dwarf_siblingof(&child, &child) == 0);
	if (count > MAX_LISTED_MEMBERS)
		text_printf(names, " and %zu more", count - MAX_LISTED_MEMBERS);
}
