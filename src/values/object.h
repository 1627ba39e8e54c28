/* A tree read as a typed thing: its members, its elements, and what it points to. */
#ifndef VALUES_OBJECT_H
#define VALUES_OBJECT_H

#include "types/types.h"
#include "values/term.h"

/* A part of a whole, which is a variable or what a pointer leads to. */
struct object {
	struct type type;
	const struct dwfind_term *whole;
	uint64_t whole_bits;
	uint64_t bit_offset; /* In memory order. */
	uint64_t bit_size;   /* 0 unless it is a bit-field. */
};

struct object object_of(struct type type, const struct dwfind_term *term);

/* `member` must be at a fixed place. */
void object_enter_member(struct object *record, const struct member *member);
/* `position` counts from 0, whatever the array's first index is. */
void object_enter_element(struct object *array, uint64_t position);
/* Replaces a pointer or a reference by the `target` that lies `offset` bytes after it. */
void object_follow(const struct term_maker *maker, struct object *pointer, struct type target,
		   uint64_t offset, bool is_user);

/* A number whose low bits are `size` bits of the object, from `offset` on in memory order. */
const struct dwfind_term *object_bits(const struct term_maker *maker, const struct object *object,
				      uint64_t offset, uint64_t size);
/* All of a small object. A bit-field is extended to its type. */
const struct dwfind_term *object_number(const struct term_maker *maker,
					const struct object *object);
/* A load of the object, or else of `bits` bits at its place. NULL where it is not in memory. */
const struct dwfind_term *object_in_memory(const struct term_maker *maker,
					   const struct object *object, uint64_t bits);

#endif
