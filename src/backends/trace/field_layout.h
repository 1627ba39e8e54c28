/*
 * What fields.c decides, and field_record.c reads back.
 *
 * A string that runs on for a page makes the kernel drop the whole hit, so text is copied as an
 * array. But a copy that faults says nothing: a uprobe stores zeros, and a kprobe leaves old bytes
 * of its buffer. So a copy has a witness, which loads a word of the same memory and asks for the
 * user's string 2 GB below that number. There is seldom any, and the field gets the length 0. If
 * the load itself faults, the field keeps the room that was left, which a last field, $comm,
 * makes more than 0. Linux does that since 6.5 and 6.1.43. Before,
 * only an address that cannot be mapped tells of a fault.
 *
 * A symstr would be simpler, but overruns its record if the word changes while it is written.
 */
#ifndef BACKENDS_TRACE_FIELD_LAYOUT_H
#define BACKENDS_TRACE_FIELD_LAYOUT_H

#include "backends/trace/fields.h"

/* A field with a copy of a register, or of `size` bytes of memory. */
struct copy_field {
	struct fetch_place place; /* Only the base, where it is no memory. */
	bool is_memory;
	bool is_exact; /* A filter may name it, so it must not grow. */
	bool is_shown; /* It is more than a step on the way to other memory. */
	uint16_t size;
	uint16_t length; /* Of its fetch. */
	uint16_t at;	 /* In the record, from the first field. */
	uint8_t witness; /* The index of its first. */
	char name[sizeof("f255")];
};

struct queued_view {
	struct queued_view *next;
	const struct view *view;
};

/* A record has the copies, their witnesses, and the command. */
struct fields {
	struct term_maker maker;
	struct image *image;
	uint64_t address;
	bool is_uprobe;
	size_t line_room;
	struct queued_view *views;

	struct copy_field copies[TRACEFS_MAX_ARGUMENTS];
	size_t copy_count;
	size_t witness_count;
	size_t witnesses_at;
	bool shows_command;
	bool lacks_room;
};

/* The field that has the most of the memory from `place` on, if that is `size` bytes or more. */
const struct copy_field *copy_of_memory(const struct fields *fields, struct fetch_place place,
					uint64_t size);
const struct copy_field *copy_of_register(const struct fields *fields,
					  const struct dwfind_term *term);

/* Whether the place is on the stack or in the image, where reading cannot fail. */
bool place_is_safe(const struct fields *fields, struct fetch_place place);
/* 0, 1 for the first word of the copy, or 2 for its last too. */
unsigned witnesses_of(const struct fields *fields, const struct copy_field *copy);

#endif
