/* Rust's standard library. Its enums need no knowledge of it: see type_next_variant(). */
#include "values/languages/languages.h"

enum {
	MAX_WRAPPERS = 8,
};

/* A pointer is wrapped in records, as the first member of each, and versions differ in how many. */
static struct object unwrapped(struct object object)
{
	for (unsigned depth = 0; depth < MAX_WRAPPERS; depth++) {
		struct member first = {0};
		if (!type_next_member(&object.type, &first) || first.kind != MEMBER_FIXED)
			break;
		object_enter_member(&object, &first);
	}
	return object;
}

/* Newer libraries keep a pointer to bytes, so only the parameter tells of the elements. */
static struct container read_vector(struct study *study, struct object vector)
{
	struct object pointer = unwrapped(study_member(study, vector, "buf"));
	struct type element = type_parameter(&vector.type);
	if (pointer.type.kind != DWFIND_TYPE_POINTER || element.kind == DWFIND_TYPE_VOID)
		return (struct container){.kind = CONTAINER_NONE};
	pointer.type = type_pointer_to(&element, (uint8_t)pointer.type.size);
	return study_sequence(study, pointer, study_member(study, vector, "len"));
}

static struct container read_string(struct study *study)
{
	struct container text = read_vector(study, study_own(study, "vec"));
	text.kind = container_holds_bytes(&text) ? CONTAINER_TEXT : CONTAINER_NONE;
	return text;
}

/* The name of what a wide pointer leads to, from that of the pointer. */
static const char *target_name(const char *tag)
{
	static const char *const prefixes[] = {
		"&mut ", "&", "*const ", "*mut ", "alloc::boxed::Box<", "Box<"};
	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (starts_with(tag, prefixes[i]))
			return tag + strlen(prefixes[i]);
	return "";
}

/* A struct with an unsized tail has a wide pointer too, whose length is only that of the tail. */
static enum container_kind unsized_kind(const char *name)
{
	if (starts_with(name, "str") && !is_word_character(name[strlen("str")]))
		return CONTAINER_TEXT;
	return name[0] == '[' ? CONTAINER_SEQUENCE : CONTAINER_NONE;
}

static struct container read_wide_pointer(struct study *study)
{
	struct object pointer = study_own(study, "data_ptr"), length = study_own(study, "length");
	enum container_kind kind = unsized_kind(target_name(study->tag));
	if (kind == CONTAINER_NONE)
		return (struct container){.kind = CONTAINER_NONE};
	return (kind == CONTAINER_TEXT ? study_text : study_sequence)(study, pointer, length);
}

/* Rc and Arc point to their counts, which the value follows, or the first of its elements. */
static struct container read_counted(struct study *study, const char *member)
{
	const struct container none = {.kind = CONTAINER_NONE};
	struct object pointer = study_own(study, "ptr.pointer"), inner = unwrapped(pointer);
	if (inner.type.kind != DWFIND_TYPE_POINTER)
		return none;
	object_follow(study->maker, &inner, type_target(&inner.type), 0, false);
	struct object value = study_member(study, inner, member);
	if (!object_exists(value))
		return none;
	if (pointer.type.kind == DWFIND_TYPE_POINTER)
		return (struct container){.kind = CONTAINER_WRAPPER, value};
	enum container_kind kind = unsized_kind(strchr(study->tag, '<') + 1);
	struct object length = study_member(study, pointer, "length");
	return kind && object_exists(length)
		       ? (struct container){.kind = kind, value, study_number(study, length)}
		       : none;
}

struct container rust_container(struct study *study)
{
	if (strcmp(study->tag, "String") == 0)
		return read_string(study);
	if (starts_with(study->tag, "Vec<"))
		return read_vector(study, study->record);
	if (starts_with(study->tag, "Rc<"))
		return read_counted(study, "value");
	if (starts_with(study->tag, "Arc<"))
		return read_counted(study, "data");
	return read_wide_pointer(study);
}
