/* Out-of-line functions as a stack meets them: where their calls go, and how they may leave. */
#ifndef STACK_CALLS_ROUTINES_H
#define STACK_CALLS_ROUTINES_H

#include "functions/identity.h"
#include "stack/places.h"
#include "values/call_sites.h"

/* A jump that leaves a function, or may. */
struct tail_call {
	uint64_t end;			  /* The address after it. */
	const struct dwfind_term *target; /* An address or a load of one, unless it is missing. */
	bool is_certain;		  /* Else it may as well stay inside. */
};

/* It has a DIE, a symbol or both. */
struct routine {
	struct image *image;
	uint64_t entry;
	struct function_ref function;
	const struct symbol *symbol;

	call_site_list sites;
	bool has_site_for_each_tail_call;
	VECTOR(struct tail_call) tail_calls;
};

/* The call before a return address. */
struct call {
	const struct routine *caller; /* May be NULL, and so may `site`. */
	const struct call_site *site; /* Its terms are for `frame`. */
	struct frame frame;
	const struct dwfind_term *target; /* For the caller's frame. It may be missing. */
};

/* Each is worked out once. A zeroed table is empty. It stays on one thread, as libdw's DIEs do. */
struct routines {
	struct arena arena;
	struct map by_function; /* By the address of the DIE, or else of the symbol. */
	struct map calls;	/* By the address of the place. */
	struct map clobbers;	/* Likewise. */
};

void routines_release(struct routines *routines);

/* NULL where nothing tells which function holds the address. */
MUST_USE struct dwfind_error *routine_at(struct routines *routines, struct image *image,
					 uint64_t address, const struct routine **routine);
/* For the place of a return address, in a file that is open. */
MUST_USE struct dwfind_error *call_before(struct routines *routines, const struct place *place,
					  const struct call **call);

static inline bool is_same_routine(const struct routine *a, const struct routine *b)
{
	return a->image == b->image && a->entry == b->entry;
}

/* The slot through which a linker's stub at `address` jumps, or 0. */
uint64_t stub_slot_at(struct image *image, uint64_t address);
bool is_in_stubs(struct image *image, uint64_t address);

#endif
