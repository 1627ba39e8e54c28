/* The layout of types. Damage makes a type unknown, and is no failure. */
#ifndef TYPES_TYPES_H
#define TYPES_TYPES_H

#include "base/text.h"

#include <elfutils/libdw.h>

enum type_kind {
	TYPE_VOID,
	TYPE_INTEGER, /* Also a character, a boolean or an enumeration. */
	TYPE_FLOAT,
	TYPE_POINTER,
	TYPE_REFERENCE,
	TYPE_ARRAY,
	TYPE_RECORD, /* A struct, a union or a class. */
	TYPE_OTHER,
};

/* A type without its typedefs and qualifiers. */
struct type {
	enum type_kind kind;
	Dwarf_Die die;
	uint64_t size;	    /* In bytes; 0 where unknown. */
	uint64_t count;	    /* Of an array; 0 where unknown. */
	unsigned dimension; /* Of an array: how many of the DIE's bounds are already indexed. */
	bool is_signed;
	bool is_declaration;
};

enum member_kind {
	MEMBER_ABSENT,
	MEMBER_FIXED,
	MEMBER_STATIC,
	MEMBER_COMPUTED, /* Its place is found at run time, as in a virtual base. */
};

struct member {
	enum member_kind kind;
	Dwarf_Die die;
	struct type type;
	uint64_t bit_offset; /* In memory order: on a big-endian machine, from the high bit. */
	uint64_t bit_size;   /* 0 unless it is a bit-field. */
};

/* Finds the definition of a record that is only declared. Leaves it alone where there is none. */
struct type_completer {
	struct dwfind_error *(*complete)(void *data, struct type *record);
	void *data;
};

/* The type that `die` has or, for a function, returns. */
struct type type_of(Dwarf_Die *die);
/* The type that `die` is. */
struct type type_from(Dwarf_Die die);
/* What a pointer or reference leads to, or an array holds. */
struct type type_target(const struct type *type);
bool type_is_scalar(const struct type *type);

/* Also searches anonymous members and base classes. */
MUST_USE struct dwfind_error *type_member(const struct type *record, const char *name,
					  bool big_endian, struct type_completer completer,
					  struct member *member);
/* Appends the names of the record's own members, with commas between them. */
void type_list_members(const struct type *record, struct text *names);

/* Append a type's name, in the style of perf: "struct file*". */
void type_name(const struct type *type, struct text *name);
void type_name_of(Dwarf_Die *die, struct text *name);

/* The DIE that an attribute of `die`, or of its origin, refers to. */
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result);

/* The DIE's own attribute, as a number. Leaves `number` alone where it has none. */
bool die_unsigned(Dwarf_Die *die, unsigned attribute, uint64_t *number);

#endif
