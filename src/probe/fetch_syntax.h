/* The FETCH:TYPE language of tracefs. */
#ifndef PROBE_FETCH_SYNTAX_H
#define PROBE_FETCH_SYNTAX_H

#include "base/text.h"
#include "kernel/kernel_rules.h"
#include "points/sites.h"
#include "values/term.h"

enum fetch_format {
	FORMAT_DEFAULT, /* No type is written. */
	FORMAT_UNSIGNED,
	FORMAT_SIGNED,
	FORMAT_HEX,
	FORMAT_CHARACTER,
	FORMAT_BIT_FIELD,
	FORMAT_STRING,
	FORMAT_USER_STRING,
	FORMAT_SYMBOL,
	FORMAT_SYMBOL_STRING,
	/* The name that a pointer to a struct dentry, or to a struct file, leads to. */
	FORMAT_DENTRY,
	FORMAT_FILE,
};

struct fetch_type {
	enum fetch_format format;
	uint8_t bits;  /* Of a number or a container. 0 in the casts "u", "s" and "x". */
	uint8_t width; /* Of a bit-field. */
	uint8_t shift; /* Of a bit-field, from the low bit. */
	uint8_t count; /* Of an array; else 0. */
};

enum fetch_base {
	FETCH_REGISTER, /* %NAME */
	FETCH_RETVAL,
	FETCH_STACK,
	FETCH_STACK_SLOT, /* $stackN */
	FETCH_ARGUMENT,	  /* $argN; with a number of 0, $arg* */
	FETCH_COMM,
	FETCH_NUMBER,	   /* \N */
	FETCH_TEXT,	   /* \"NAME" */
	FETCH_ADDRESS,	   /* @N */
	FETCH_SYMBOL,	   /* @NAME+N */
	FETCH_FILE_OFFSET, /* @+N */
};

/* A base and its loads, innermost first. Each "@" form brings a first load of its own. */
struct fetch {
	enum fetch_base base;
	const char *name; /* Points into the text. */
	int name_length;
	uint64_t number;
	size_t load_count;
	struct fetch_load {
		int64_t offset;
		bool is_user;
	} loads[TRACEFS_MAX_DEREFERENCES];
};

/* Each is false unless all of `text` is well formed, and within the kernel's limits. */
bool fetch_parse(const char *text, struct fetch *fetch);
bool fetch_type_parse(const char *text, struct fetch_type *type);

/* Makes a bit-field's shift and mask part of a tree. `type` is left with no shift. */
const struct dwfind_term *fetch_type_apply(const struct term_maker *maker, struct fetch_type *type,
					   const struct dwfind_term *term);
void fetch_type_write(struct fetch_type type, struct text *text);
/* Whether the kernel lets two sites of one event have these types. */
bool fetch_types_agree(struct fetch_type a, struct fetch_type b);
/* The bytes that a value of this type takes in an event. */
size_t fetch_type_size(struct fetch_type type);
/* The length of FETCH:TYPE. */
size_t fetch_length(const char *fetch, struct fetch_type type);
/* Why FETCH:TYPE is past a limit of the kernel, or NULL. */
const char *fetch_excess(const char *fetch, struct fetch_type type);

static inline bool fetch_type_is_string(struct fetch_type type)
{
	return type.format == FORMAT_STRING || type.format == FORMAT_USER_STRING;
}

/* Whether it is read at an address, and not taken as a number. */
static inline bool fetch_type_is_in_place(struct fetch_type type)
{
	return fetch_type_is_string(type) || type.count;
}

#endif
