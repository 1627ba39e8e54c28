/* The layout of types, from any format. Damage makes a type unknown, and is no failure. */
#ifndef TYPES_TYPES_H
#define TYPES_TYPES_H

#include "base/map.h"
#include "base/text.h"

#include <dwfind/values.h>

/* Only the reader that made a handle knows what it holds. It stays on the thread that made it. */
struct type_handle {
	const struct type_reader *reader; /* NULL for a type of which nothing more is known. */
	uintptr_t words[4];		  /* The first tells it from others, with `dimension`. */
	uint8_t dimension;		  /* How many of an array's bounds are already indexed. */
};

enum float_form {
	FLOAT_BINARY,
	FLOAT_COMPLEX, /* Two binary ones. */
	FLOAT_DECIMAL,
};

/* What a type comes to without its typedefs and qualifiers, which only its name shows. */
struct type {
	enum dwfind_type_kind kind;
	enum float_form float_form;
	bool is_signed;
	bool is_declaration;
	bool is_union;
	uint8_t stars;	 /* Pointers that the user put around the handle's type. */
	uint64_t size;	 /* In bytes; 0 where unknown, as are the next two. */
	uint64_t count;	 /* Of an array. */
	uint64_t stride; /* The bytes from one element to the next. */
	int64_t first_index;
	struct type_handle handle;
};

enum member_kind {
	MEMBER_ABSENT,
	MEMBER_FIXED,
	MEMBER_STATIC,
	MEMBER_COMPUTED, /* Its place is found at run time, as in a virtual base. */
};

struct member {
	enum member_kind kind;
	bool lends_members;  /* A base class, or an anonymous or embedded member. */
	const char *name;    /* May be NULL. */
	uint64_t bit_offset; /* In memory order: on a big-endian machine, from the high bit. */
	uint64_t bit_size;   /* 0 unless it is a bit-field. */
	struct type_handle handle;
};

struct enumerator {
	const char *name;
	uint64_t number;
	struct type_handle handle;
};

/* One of the layouts of a Rust enum, of which its discriminant chooses one. */
struct variant {
	struct member member; /* Absent where the variant cannot be read. */
	bool is_default;      /* It has every number that the others lack. */
	uint64_t number;
	struct type_handle handle;
};

/* A format of types. The calls below say what each does. One with no generics or variants omits
 * theirs. */
struct type_reader {
	struct type (*describe)(struct type_handle type);
	struct type (*target)(const struct type *type);
	struct type (*member_type)(const struct member *member);
	bool (*next_member)(const struct type *record, struct member *member);
	bool (*next_enumerator)(const struct type *type, struct enumerator *enumerator);
	bool (*discriminant)(const struct type *record, struct member *member);
	bool (*next_variant)(const struct type *record, struct variant *variant);
	struct type (*parameter)(const struct type *record);
	const char *(*tag)(const struct type *type);
	void (*write_name)(const struct type *type, struct text *name);
};

/* Finds the definition of a record that is only declared. Leaves it alone where there is none. */
struct type_completer {
	struct dwfind_error *(*complete)(void *data, struct type *record);
	void *data;
};

/* What a pointer or reference leads to, or an array holds. */
struct type type_target(const struct type *type);
struct type type_pointer_to(const struct type *target, uint8_t address_size);
/* Appends the name in the style of perf: "struct file*". */
void type_name(const struct type *type, struct text *name);
/* Its own name, with no typedef, keyword or scope; "" where it has none. */
const char *type_tag(const struct type *type);
/* The first type that a generic record was given, or void. */
struct type type_parameter(const struct type *record);

/* Each moves to the next of the type's own. Start with a zeroed one. */
bool type_next_member(const struct type *record, struct member *member);
bool type_next_enumerator(const struct type *type, struct enumerator *enumerator);
bool type_next_variant(const struct type *record, struct variant *variant);
/* False where a record has no variants, or needs nothing to choose among them. */
bool type_discriminant(const struct type *record, struct member *member);

struct type member_type(const struct member *member);
/* Also searches the members that others lend. */
MUST_USE struct dwfind_error *type_member(const struct type *record, const char *name,
					  struct type_completer completer, struct member *member);
/* Finds `base` among the record's base classes, or theirs. */
MUST_USE struct dwfind_error *type_base(const struct type *record, const struct type *base,
					struct type_completer completer, struct member *member);
/* Appends the names of the record's own members, with commas between them. */
void type_list_members(const struct type *record, struct text *names);

/* Gives a type as the public API shows it. `known` lets the types of one result share parts. */
MUST_USE struct dwfind_error *type_publish(const struct type *type, struct map *known,
					   struct arena *arena, const struct dwfind_type **shown);

static inline bool type_is_integer(const struct type *type)
{
	return type->kind >= DWFIND_TYPE_INTEGER && type->kind <= DWFIND_TYPE_ENUMERATION;
}

static inline bool type_is_pointer(const struct type *type)
{
	return type->kind == DWFIND_TYPE_POINTER || type->kind == DWFIND_TYPE_REFERENCE;
}

static inline bool type_is_scalar(const struct type *type)
{
	return type_is_integer(type) || type_is_pointer(type) || type->kind == DWFIND_TYPE_FLOAT;
}

#endif
