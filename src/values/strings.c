#include "values/strings.h"

enum {
	MAX_PATH = 2,
	MAX_WRAPPERS = 8,
};

static const struct shape {
	const char *pointer[MAX_PATH];
	const char *length[MAX_PATH];
	bool is_terminated;
} shapes[] = {
	{{"_M_dataplus", "_M_p"}, {"_M_string_length"}, true}, /* libstdc++'s string */
	{{"_M_str"}, {"_M_len"}, false},		       /* Its string_view */
	{{"__data_"}, {"__size_"}, false},		       /* libc++'s string_view */
	{{"data_ptr"}, {"length"}, false},		       /* Rust's &str and &[u8] */
	{{"vec", "buf"}, {"vec", "len"}, false},	       /* Its String */
	{{"str"}, {"len"}, false},			       /* Go's string */
	{{"array"}, {"len"}, false},			       /* Its []byte */
};

/* Leaves the object void where it lacks a member. */
static struct dwfind_error *enter_path(struct object *object, const char *const path[MAX_PATH],
				       struct type_completer completer)
{
	for (size_t i = 0; i < MAX_PATH && path[i]; i++) {
		struct member member;
		TRY(type_member(&object->type, path[i], completer, &member));
		if (member.kind == MEMBER_FIXED)
			object_enter_member(object, &member);
		else
			object->type = (struct type){.kind = DWFIND_TYPE_VOID};
	}
	return NULL;
}

/* Rust wraps a pointer in records, as the first member of each, and versions differ in how many. */
static void unwrap(struct object *object)
{
	for (unsigned depth = 0; depth < MAX_WRAPPERS; depth++) {
		struct member first = {0};
		if (!type_next_member(&object->type, &first) || first.kind != MEMBER_FIXED)
			return;
		object_enter_member(object, &first);
	}
}

struct dwfind_error *object_as_string(const struct term_maker *maker, const struct object *record,
				      struct type_completer completer,
				      struct counted_string *string)
{
	*string = (struct counted_string){0};
	for (size_t i = 0; i < COUNT_OF(shapes); i++) {
		struct object pointer = *record, length = *record;
		TRY(enter_path(&pointer, shapes[i].pointer, completer));
		TRY(enter_path(&length, shapes[i].length, completer));
		unwrap(&pointer);
		if (pointer.type.kind != DWFIND_TYPE_POINTER || !type_is_integer(&length.type))
			continue;
		struct type character = type_target(&pointer.type);
		if (!type_is_integer(&character) || character.size != 1)
			continue;
		object_follow(maker, &pointer, character, 0, false);
		*string =
			(struct counted_string){pointer,
						term_extend(maker, object_number(maker, &length),
							    8 * (unsigned)length.type.size, false),
						shapes[i].is_terminated};
		break;
	}
	return NULL;
}
