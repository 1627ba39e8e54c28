/*
 * The records in which C++, Rust and Go keep strings, sequences and single values. Each is known by
 * the names of its members, and the debuginfo says where those are.
 */
#ifndef VALUES_LANGUAGES_CONTAINER_H
#define VALUES_LANGUAGES_CONTAINER_H

#include "values/object.h"

enum container_kind {
	CONTAINER_NONE,
	CONTAINER_TEXT,	    /* `content` is its first byte. */
	CONTAINER_SEQUENCE, /* `content` is its first element. */
	CONTAINER_OPTIONAL, /* `content` is there unless `length` is 0. */
	CONTAINER_POINTER,  /* `content` is the pointer that it owns. */
	CONTAINER_WRAPPER,  /* `content` is all that it is for. */
};

struct container {
	enum container_kind kind;
	struct object content;
	const struct dwfind_term *length; /* In elements. */
	bool is_terminated;		  /* A NUL follows the text. */
};

/* What it takes to look inside objects. */
struct inspector {
	const struct term_maker *maker;
	struct type_completer completer;
	unsigned language; /* DW_LANG_*, of the code that has the object. */
};

MUST_USE struct dwfind_error *container_of_object(const struct inspector *inspector,
						  const struct object *object,
						  struct container *container);
/* Of a text or a sequence. */
struct object container_element(const struct term_maker *maker, const struct container *container,
				uint64_t position);

static inline bool container_holds_bytes(const struct container *container)
{
	const struct type *type = &container->content.type;
	return container->kind == CONTAINER_TEXT ||
	       (container->kind == CONTAINER_SEQUENCE && type_is_integer(type) && type->size == 1);
}

#endif
