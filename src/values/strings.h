/* The strings of C++, Rust and Go, which are records with a pointer and a length. */
#ifndef VALUES_STRINGS_H
#define VALUES_STRINGS_H

#include "values/object.h"

struct counted_string {
	struct object first;		  /* Its first character. */
	const struct dwfind_term *length; /* In bytes. NULL where the record is no such string. */
	bool is_terminated;		  /* A NUL follows it. */
};

/* Knows a string by its members, whose places the debuginfo gives. Byte slices count too. */
MUST_USE struct dwfind_error *object_as_string(const struct term_maker *maker,
					       const struct object *record,
					       struct type_completer completer,
					       struct counted_string *string);

#endif
