/* Copies types into plain structures, which any thread may read. */
#include "types/types.h"

#include "base/limits.h"

struct publisher {
	struct map *known;
	struct arena *arena;
	unsigned depth;
	bool is_behind_pointer;
};

static struct dwfind_error *publish(struct publisher publisher, const struct type *type,
				    const struct dwfind_type **shown);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_LINK_CHAIN bounds it. */
static struct dwfind_error *publish_members(struct publisher publisher, const struct type *record,
					    const struct dwfind_member **link)
{
	for (struct member member = {0}; type_next_member(record, &member);) {
		if (member.kind != MEMBER_FIXED)
			continue;
		struct dwfind_member *next = ARENA_NEW(publisher.arena, struct dwfind_member, 1);
		TRY_ALLOC(*link = next);
		*next = (struct dwfind_member){NULL, member.name, NULL, member.bit_offset,
					       member.bit_size};
		struct type type = member_type(&member);
		TRY(publish(publisher, &type, &next->type));
		link = &next->next;
	}
	return NULL;
}

static struct dwfind_error *publish_enumerators(struct arena *arena, const struct type *type,
						const struct dwfind_enumerator **link)
{
	for (struct enumerator each = {0}; type_next_enumerator(type, &each);) {
		struct dwfind_enumerator *next = ARENA_NEW(arena, struct dwfind_enumerator, 1);
		TRY_ALLOC(*link = next);
		*next = (struct dwfind_enumerator){NULL, each.name, each.number};
		link = &next->next;
	}
	return NULL;
}

/* No address or index that a reader keeps reaches the top 16 bits. */
static uint64_t key_of(const struct type *type, bool is_behind_pointer)
{
	uint64_t variant = (uint64_t)type->stars << 8 | (uint64_t)type->handle.dimension << 1;
	return (type->handle.reader ? type->handle.words[0] : type->kind) ^
	       (variant | is_behind_pointer) << 48;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_LINK_CHAIN bounds it. */
static struct dwfind_error *publish(struct publisher publisher, const struct type *type,
				    const struct dwfind_type **shown)
{
	static const struct dwfind_type too_deep = {.name = "(unknown_type)",
						    .kind = DWFIND_TYPE_OTHER};
	uint64_t key = key_of(type, publisher.is_behind_pointer);
	*shown = publisher.depth++ < MAX_LINK_CHAIN ? map_get(publisher.known, key) : &too_deep;
	if (*shown)
		return NULL;

	struct dwfind_type *made = ARENA_NEW(publisher.arena, struct dwfind_type, 1);
	TRY_ALLOC(*shown = made);
	*made = (struct dwfind_type){.kind = type->kind,
				     .is_signed = type->is_signed,
				     .size = type->size,
				     .count = type->count,
				     .stride = type->stride,
				     .first_index = type->first_index};
	AUTO_TEXT struct text name = {0};
	type_name(type, &name);
	TRY_ALLOC(made->name = text_finish(&name, publisher.arena));
	TRY(publish_enumerators(publisher.arena, type, &made->enumerators));
	if (!publisher.is_behind_pointer)
		TRY(publish_members(publisher, type, &made->members));
	if (type_is_pointer(type) || type->kind == DWFIND_TYPE_ARRAY) {
		struct type target = type_target(type);
		publisher.is_behind_pointer |= type_is_pointer(type);
		TRY(publish(publisher, &target, &made->target));
	}
	return map_put(publisher.known, key, made);
}

struct dwfind_error *type_publish(const struct type *type, struct map *known, struct arena *arena,
				  const struct dwfind_type **shown)
{
	return publish((struct publisher){known, arena, 0, false}, type, shown);
}
