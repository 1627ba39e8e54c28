#include "types/types.h"

#include "base/limits.h"

enum {
	MAX_MEMBER_VISITS = 1 << 20, /* Records that hold each other would never end a search. */
	MAX_LISTED_MEMBERS = 40,
};

struct type type_target(const struct type *type)
{
	const struct type_reader *reader = type->handle.reader;
	struct type target = *type;
	if (type->stars > 1)
		target.stars--;
	else if (!reader)
		target = (struct type){.kind = DWFIND_TYPE_VOID};
	else
		target = type->stars ? reader->describe(type->handle) : reader->target(type);
	return target;
}

struct type type_pointer_to(const struct type *target, uint8_t address_size)
{
	return (struct type){.kind = DWFIND_TYPE_POINTER,
			     .stars = (uint8_t)(target->stars + 1),
			     .size = address_size,
			     .handle = target->handle};
}

void type_name(const struct type *type, struct text *name)
{
	if (type->handle.reader)
		type->handle.reader->write_name(type, name);
	else
		text_append(name, type->kind == DWFIND_TYPE_OTHER ? "(unknown_type)" : "void");
	for (unsigned star = 0; star < type->stars; star++)
		text_append(name, "*");
}

bool type_next_member(const struct type *record, struct member *member)
{
	return record->kind == DWFIND_TYPE_RECORD &&
	       record->handle.reader->next_member(record, member);
}

bool type_next_enumerator(const struct type *type, struct enumerator *enumerator)
{
	return type->kind == DWFIND_TYPE_ENUMERATION &&
	       type->handle.reader->next_enumerator(type, enumerator);
}

bool type_next_variant(const struct type *record, struct variant *variant)
{
	return record->kind == DWFIND_TYPE_RECORD && record->handle.reader->next_variant &&
	       record->handle.reader->next_variant(record, variant);
}

bool type_discriminant(const struct type *record, struct member *member)
{
	return record->kind == DWFIND_TYPE_RECORD && record->handle.reader->discriminant &&
	       record->handle.reader->discriminant(record, member);
}

struct type type_parameter(const struct type *record)
{
	return record->kind == DWFIND_TYPE_RECORD && record->handle.reader->parameter
		       ? record->handle.reader->parameter(record)
		       : (struct type){.kind = DWFIND_TYPE_VOID};
}

const char *type_tag(const struct type *type)
{
	const struct type_reader *reader = type->stars ? NULL : type->handle.reader;
	return (reader && reader->tag ? reader->tag(type) : NULL) ?: "";
}

struct type member_type(const struct member *member)
{
	return member->handle.reader->member_type(member);
}

static const char *tag_of(const struct type *type)
{
	return type->kind == DWFIND_TYPE_RECORD ? type->handle.reader->tag(type) : NULL;
}

struct member_search {
	const char *name;
	bool is_for_base; /* The name is that of a type. */
	struct type_completer completer;
	unsigned visits;
};

static bool is_sought(const struct member_search *search, const struct member *member)
{
	if (!search->is_for_base)
		return compare_strings(member->name, search->name) == 0;
	struct type type = member->name ? (struct type){0} : member_type(member);
	return compare_strings(tag_of(&type), search->name) == 0;
}

/* A record's own members hide those that it takes from others. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_LINK_CHAIN bounds it. */
static struct dwfind_error *search_record(struct member_search *search, struct type record,
					  unsigned depth, struct member *found)
{
	if (depth == MAX_LINK_CHAIN)
		return NULL;
	if (record.is_declaration)
		TRY(search->completer.complete(search->completer.data, &record));
	for (struct member own = {0}; type_next_member(&record, &own);) {
		if (++search->visits > MAX_MEMBER_VISITS)
			return NULL;
		if (is_sought(search, &own)) {
			*found = own;
			return NULL;
		}
	}
	for (struct member lender = {0};
	     found->kind == MEMBER_ABSENT && type_next_member(&record, &lender);) {
		if (!lender.lends_members)
			continue;
		TRY(search_record(search, member_type(&lender), depth + 1, found));
		if (found->kind == MEMBER_FIXED) {
			found->kind = lender.kind;
			found->bit_offset += lender.bit_offset;
		}
	}
	return NULL;
}

struct dwfind_error *type_member(const struct type *record, const char *name,
				 struct type_completer completer, struct member *member)
{
	struct member_search search = {name, false, completer, 0};
	*member = (struct member){.kind = MEMBER_ABSENT};
	return search_record(&search, *record, 0, member);
}

struct dwfind_error *type_base(const struct type *record, const struct type *base,
			       struct type_completer completer, struct member *member)
{
	struct member_search search = {tag_of(base), true, completer, 0};
	*member = (struct member){.kind = MEMBER_ABSENT};
	return search.name ? search_record(&search, *record, 0, member) : NULL;
}

void type_list_members(const struct type *record, struct text *names)
{
	size_t count = 0;
	for (struct member member = {0}; type_next_member(record, &member);)
		if (member.name && member.kind != MEMBER_STATIC && ++count <= MAX_LISTED_MEMBERS)
			text_printf(names, "%s%s", count > 1 ? ", " : "", member.name);
	if (count > MAX_LISTED_MEMBERS)
		text_printf(names, " and %zu more", count - MAX_LISTED_MEMBERS);
}
