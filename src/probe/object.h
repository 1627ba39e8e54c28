/* The thing that an expression such as a->b[2].c stands for. */
#ifndef PROBE_OBJECT_H
#define PROBE_OBJECT_H

#include "probe/value.h"

enum {
	NO_POINTER = UINT8_MAX,
};

/* Until a pointer is followed it is a part of `variable`, which may be in pieces. */
struct object {
	struct type type;
	uint64_t bit_offset; /* In memory order, within the variable or from `address`. */
	uint64_t bit_size;   /* 0 unless it is a bit-field. */
	struct variable variable;
	Dwarf_Die declaration; /* The variable or member that it is; absent behind a pointer. */
	bool is_in_memory;
	struct term address;
	uint8_t first_pointer_load; /* The first load that goes through a pointer, or NO_POINTER. */
};

/* As type_member(), with the definitions that other units have. */
MUST_USE struct dwfind_error *record_member(const struct site_scope *scope,
					    const struct type *record, const char *name,
					    struct member *member);

/* Each of these may set `value->missing`, after which the object is void. */

/* Follows the request's steps from `variable`. */
MUST_USE struct dwfind_error *object_from_path(const struct site_scope *scope,
					       const struct variable *variable,
					       const struct argument_request *request,
					       struct object *object, struct value *value);
/* Replaces a pointer or a reference by what it leads to. */
MUST_USE struct dwfind_error *object_follow(const struct site_scope *scope, struct object *object,
					    struct value *value);
/* Locates `bits` bits of the object, from `offset` on. A lost location refuses the value. */
MUST_USE struct dwfind_error *object_locate(const struct site_scope *scope,
					    const struct object *object, uint64_t offset,
					    uint64_t bits, struct location *location,
					    struct value *value);

#endif
