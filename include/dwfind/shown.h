/* A value that was read from a program, as its source would spell it. */
#ifndef DWFIND_SHOWN_H
#define DWFIND_SHOWN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum dwfind_shown_kind {
	/* The place lacks it, or its memory could not be read. `text` may be "NULL". */
	DWFIND_SHOWN_MISSING,

	DWFIND_SHOWN_SIGNED,	/* `number`, extended. An errno has its name in `text`. */
	DWFIND_SHOWN_UNSIGNED,	/* `number` */
	DWFIND_SHOWN_HEX,	/* The same, but it was asked for in hex, or has no type. */
	DWFIND_SHOWN_WIDE,	/* An integer that needs over 64 bits. `text` has it in hex. */
	DWFIND_SHOWN_BOOLEAN,	/* `number` is 0 or 1. */
	DWFIND_SHOWN_CHARACTER, /* `number`, extended. */
	DWFIND_SHOWN_FLOAT,	/* `real`, from a type of `length` bytes. */
	DWFIND_SHOWN_POINTER,	/* `number`. `text` may name a symbol, and `parts` be its target. */
	DWFIND_SHOWN_NAME,	/* `text` is an enumerator of value `number`, or such as "None". */

	DWFIND_SHOWN_TEXT,   /* `length` bytes of `text`, of any value. A pointer's has `number`. */
	DWFIND_SHOWN_LIST,   /* `parts` are the first of `number` elements. */
	DWFIND_SHOWN_OBJECT, /* `parts`, which have names. */
	DWFIND_SHOWN_VARIANT, /* `text` names one of an enum's, with `parts` for its fields. */
};

struct dwfind_shown {
	const struct dwfind_shown *next; /* Among the parts of another. */
	const char *name;		 /* Of a member or an argument; else NULL. */
	enum dwfind_shown_kind kind;
	bool is_cut; /* A text, a list or an object has more than was read. */
	uint64_t number;
	double real;
	const char *text; /* A NUL follows it. */
	size_t length;
	const struct dwfind_shown *parts;
};

#endif
