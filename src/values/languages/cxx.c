/* libstdc++, whose members start with _M_, and libc++, whose members start with two underscores. */
#include "values/languages/languages.h"

enum {
	MAX_NESTING = 8,
};

static const struct container none = {.kind = CONTAINER_NONE};

/* The first of two spellings that the record has. */
static struct object either(struct study *study, const char *one, const char *other)
{
	struct object object = study_own(study, one);
	return object_exists(object) ? object : study_own(study, other);
}

/*
 * A tuple or a compressed pair gives each element a base class of its own, in which all have one
 * name. This finds the one of a kind; a deleter or an allocator is empty, or else a function.
 */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it. */
static bool find_element(struct object *object, const char *name, enum dwfind_type_kind kind,
			 unsigned depth)
{
	for (struct member member = {0};
	     depth < MAX_NESTING && type_next_member(&object->type, &member);) {
		struct object part = *object;
		if (member.kind != MEMBER_FIXED)
			continue;
		object_enter_member(&part, &member);
		if (member.name ? strcmp(member.name, name) == 0 && part.type.kind == kind &&
					  type_target(&part.type).kind != DWFIND_TYPE_FUNCTION
				: find_element(&part, name, kind, depth + 1)) {
			*object = part;
			return true;
		}
	}
	return false;
}

/* libc++ keeps a short text in the place of the pointer and the length. */
static struct container read_short_or_long(struct study *study)
{
	struct object forms = either(study, "__rep_", "__r_");
	find_element(&forms, "__value_", DWFIND_TYPE_RECORD, 0);
	struct container text = study_text(study, study_member(study, forms, "__l.__data_"),
					   study_member(study, forms, "__l.__size_"));
	struct object is_long = study_member(study, forms, "__s.__is_long_");
	struct object size = study_member(study, forms, "__s.__size_");
	struct object data = study_member(study, forms, "__s.__data_");
	if (!text.kind || !object_exists(is_long) || !object_exists(size) || !object_exists(data))
		return none;

	const struct dwfind_term *flag = study_number(study, is_long);
	const struct dwfind_term *near = object_in_memory(study->maker, &data, 0);
	const struct dwfind_term *far = object_in_memory(study->maker, &text.content, 0);
	const struct dwfind_term *start = term_missing(LOSS_SPLIT);
	if (near && far && !term_is_missing(near) && !term_is_missing(far))
		start = term_select(study->maker, flag, far->operands[0], near->operands[0]);
	else if (near && term_is_missing(near))
		start = near;
	text.content = object_of(text.content.type,
				 term_load(study->maker, start, 8 * text.content.type.size, false));
	text.length = term_select(study->maker, flag, text.length, study_number(study, size));
	return text;
}

static struct container read_string(struct study *study)
{
	struct container text = study_text(study, study_own(study, "_M_dataplus._M_p"),
					   study_own(study, "_M_string_length"));
	if (!text.kind)
		text = read_short_or_long(study);
	text.is_terminated = true;
	return text;
}

static struct container read_string_view(struct study *study)
{
	return study_text(study, either(study, "_M_str", "__data_"),
			  either(study, "_M_len", "__size_"));
}

/* vector<bool> has no pointer to its end, and so stays a record. */
static struct container read_vector(struct study *study)
{
	struct object start = either(study, "_M_impl._M_start", "__begin_");
	struct object end = either(study, "_M_impl._M_finish", "__end_");
	if (start.type.kind != DWFIND_TYPE_POINTER || end.type.kind != DWFIND_TYPE_POINTER)
		return none;
	const struct term_maker *maker = study->maker;
	const struct dwfind_term *bytes = term_operate(
		maker, DWFIND_TERM_SUBTRACT, study_number(study, end), study_number(study, start));
	object_follow(maker, &start, study_complete(study, type_target(&start.type)), 0, false);
	if (start.type.size == 0)
		return none;
	return (struct container){
		.kind = CONTAINER_SEQUENCE,
		start,
		term_with_constant(maker, DWFIND_TERM_DIVIDE, bytes, start.type.size)};
}

static struct container read_span(struct study *study)
{
	return study_sequence(study, either(study, "_M_ptr", "__data_"),
			      either(study, "_M_extent._M_extent_value", "__size_"));
}

static struct container read_array(struct study *study)
{
	struct object array = either(study, "_M_elems", "__elems_");
	return array.type.kind == DWFIND_TYPE_ARRAY
		       ? (struct container){.kind = CONTAINER_WRAPPER, array}
		       : none;
}

static struct container owner_of(struct object pointer)
{
	return pointer.type.kind == DWFIND_TYPE_POINTER
		       ? (struct container){.kind = CONTAINER_POINTER, pointer}
		       : none;
}

static struct container read_unique_pointer(struct study *study)
{
	struct object holder = either(study, "_M_t._M_t", "__ptr_");
	if (!find_element(&holder, "_M_head_impl", DWFIND_TYPE_POINTER, 0))
		find_element(&holder, "__value_", DWFIND_TYPE_POINTER, 0);
	return owner_of(holder);
}

static struct container read_shared_pointer(struct study *study)
{
	return owner_of(either(study, "_M_ptr", "__ptr_"));
}

static struct container read_optional(struct study *study)
{
	struct object is_engaged = either(study, "_M_payload._M_engaged", "__engaged_");
	struct object value = either(study, "_M_payload._M_payload._M_value", "__val_");
	return object_exists(is_engaged) && object_exists(value)
		       ? (struct container){.kind = CONTAINER_OPTIONAL,
					    value,
					    study_number(study, is_engaged)}
		       : none;
}

struct container cxx_container(struct study *study)
{
	static const struct {
		const char *tag;
		struct container (*read)(struct study *study);
	} templates[] = {
		{"basic_string<", read_string},
		{"basic_string_view<", read_string_view},
		{"vector<", read_vector},
		{"span<", read_span},
		{"array<", read_array},
		{"unique_ptr<", read_unique_pointer},
		{"shared_ptr<", read_shared_pointer},
		{"optional<", read_optional},
	};
	for (size_t i = 0; i < COUNT_OF(templates); i++)
		if (starts_with(study->tag, templates[i].tag))
			return templates[i].read(study);
	return none;
}
