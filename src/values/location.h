/* Where a variable is, in the terms that a probe has: registers, constants, offsets and loads. */
#ifndef VALUES_LOCATION_H
#define VALUES_LOCATION_H

#include "values/frame.h"
#include "values/scope.h"

enum {
	MAX_TERM_LOADS = 15,
};

enum term_base {
	TERM_CONSTANT,
	TERM_ADDRESS, /* A link address, which moves with the image. */
	TERM_REGISTER,
};

/* The base plus offsets[0]; then, for each load, the word at that address plus the next offset. */
struct term {
	enum term_base base;
	uint16_t reg;
	uint8_t loads;
	uint64_t offsets[MAX_TERM_LOADS + 1]; /* Sums wrap around. */
};

enum loss {
	LOSS_NONE,
	LOSS_OPTIMISED_OUT, /* It has no location anywhere. */
	LOSS_NOT_HERE,
	LOSS_UNINITIALISED,
	LOSS_IN_PROLOGUE, /* Its stack slot is not filled yet. */
	LOSS_DAMAGED,
	LOSS_DROPPED, /* A clone no longer receives this parameter. */
	LOSS_ENTRY_VALUE,
	LOSS_COMPUTED,
	LOSS_SPLIT,
	LOSS_REGISTER, /* The register in `term` is not one that a probe sees. */
	LOSS_THREAD_LOCAL,
	LOSS_NO_FRAME,
	LOSS_TOO_DEEP,
};

enum location_kind {
	LOCATION_LOST,
	LOCATION_MEMORY,	   /* `term` is an address. */
	LOCATION_VALUE,		   /* `term` is the value itself. */
	LOCATION_IMPLICIT_POINTER, /* A pointer that is gone, though what it pointed to is not. */
};

struct location {
	enum location_kind kind;
	enum loss loss;
	struct term term; /* Of an implicit pointer, offsets[0] counts from `pointee`. */
	/* Where the part starts: from the address in memory order, or from the value's low bit. */
	uint64_t bit_offset;
	Dwarf_Die pointee;
	bool fills_gap; /* The debuginfo has nothing here, but the calling convention tells. */
};

/* Some of the bits of a variable. The offset is in memory order. */
struct part {
	uint64_t offset;
	uint64_t size;
	uint64_t whole_size;
};

/* A variable that cannot be located is no failure: see `loss`. */
MUST_USE struct dwfind_error *variable_locate(const struct frame *frame,
					      const struct variable *variable, struct part part,
					      struct location *location);
/* Locates all of the variable or, where it is in pieces, the best placed of its words. */
MUST_USE struct dwfind_error *variable_locate_any(const struct frame *frame,
						  const struct variable *variable,
						  struct location *location);
/* Whether the variable stays in one place in memory, as all do in unoptimised code. */
bool variable_has_fixed_home(const struct variable *variable);

/* Appends the stretches of code in each of which the variable has one location. */
MUST_USE struct dwfind_error *variable_ranges(const struct frame *frame,
					      const struct variable *variable, range_list *ranges);

/* Whether tracefs has a form for it. It cannot add to a value, only to an address. */
bool location_is_fetchable(const struct location *location);

static inline struct location location_lost(enum loss loss)
{
	return (struct location){.kind = LOCATION_LOST, .loss = loss};
}

static inline void term_add(struct term *term, uint64_t addend)
{
	term->offsets[term->loads] += addend;
}

/* Replaces an address by the word that is there. False where the term is full. */
static inline bool term_load(struct term *term)
{
	if (term->loads == MAX_TERM_LOADS)
		return false;
	term->offsets[++term->loads] = 0;
	return true;
}

#endif
