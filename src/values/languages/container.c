#include "values/languages/languages.h"

#include <dwarf.h>
#include <stdio.h>

enum {
	MAX_MEMBER_NAME = 32,
};

struct object study_member(struct study *study, struct object record, const char *path)
{
	while (*path) {
		char name[MAX_MEMBER_NAME];
		size_t length = strcspn(path, ".");
		(void)snprintf(name, sizeof(name), "%.*s", (int)length, path);
		path += length + (path[length] == '.');
		struct member member = {.kind = MEMBER_ABSENT};
		if (!study->error)
			study->error = type_member(&record.type, name, study->inspector->completer,
						   &member);
		if (member.kind != MEMBER_FIXED)
			return object_of((struct type){.kind = DWFIND_TYPE_VOID},
					 term_missing(LOSS_UNSUPPORTED));
		object_enter_member(&record, &member);
	}
	return record;
}

const struct dwfind_term *study_number(const struct study *study, struct object object)
{
	return term_extend(study->maker, object_number(study->maker, &object),
			   8 * (unsigned)object.type.size, false);
}

struct type study_complete(struct study *study, struct type type)
{
	struct type_completer completer = study->inspector->completer;
	if (type.is_declaration && !study->error)
		study->error = completer.complete(completer.data, &type);
	return type;
}

struct container study_sequence(struct study *study, struct object pointer, struct object length)
{
	if (pointer.type.kind != DWFIND_TYPE_POINTER || !type_is_integer(&length.type))
		return (struct container){.kind = CONTAINER_NONE};
	object_follow(study->maker, &pointer, study_complete(study, type_target(&pointer.type)), 0,
		      false);
	return (struct container){.kind = CONTAINER_SEQUENCE, pointer, study_number(study, length)};
}

struct container study_text(struct study *study, struct object pointer, struct object length)
{
	struct container text = study_sequence(study, pointer, length);
	if (container_holds_bytes(&text))
		text.kind = CONTAINER_TEXT;
	return text;
}

/* The names of C++'s libraries are reserved, so they are safe to seek in a unit of any language. */
struct dwfind_error *container_of_object(const struct inspector *inspector,
					 const struct object *object, struct container *container)
{
	struct study study = {
		.inspector = inspector, inspector->maker, *object, type_tag(&object->type)};
	if (object->type.kind != DWFIND_TYPE_RECORD)
		*container = (struct container){.kind = CONTAINER_NONE};
	else if (inspector->language == DW_LANG_Go)
		*container = go_container(&study);
	else if (inspector->language == DW_LANG_Rust)
		*container = rust_container(&study);
	else
		*container = cxx_container(&study);
	return study.error;
}

struct object container_element(const struct term_maker *maker, const struct container *container,
				uint64_t position)
{
	struct object element = container->content;
	const struct dwfind_term *place = object_in_memory(maker, &element, 0);
	uint64_t offset = position * element.type.size;
	if (!place || term_is_missing(place)) {
		element.bit_offset += 8 * offset;
		return element;
	}
	return object_of(element.type, term_load(maker, term_add(maker, place->operands[0], offset),
						 place->bits, place->is_user));
}
