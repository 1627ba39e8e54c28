/* A place in a function's code, and how far the prologue has got there. */
#ifndef VALUES_FRAME_H
#define VALUES_FRAME_H

#include "dwarf/function_tree.h"

enum {
	LAST_VIEW = UINT16_MAX, /* After every row at an address. */
};

/* It holds libdw DIEs, so it stays on the thread that made it. */
struct frame {
	struct image *image;
	const struct arch *arch;
	const struct function_tree *tree;
	const struct function_die *function; /* Whose variables are meant. It may be inlined. */
	const struct function_die *outer;    /* The out-of-line function around it. */
	Dwarf_Die function_die;
	Dwarf_Die outer_die;
	uint64_t entry; /* Of `outer`. */
	uint64_t address;
	uint16_t view;
	bool is_inline_entry;
	bool is_early;	 /* The instruction here comes before `function`, and may set its values. */
	bool has_caller; /* It is on a stack, so a call site may give what a clone was not passed.
			  */
};

/* Fails with REFUSED for a machine that has no descriptor. */
MUST_USE struct dwfind_error *frame_init(const struct function_tree *tree,
					 const struct function_die *function, uint64_t address,
					 uint16_t view, struct frame *frame);

/* The root of the unit that the function was written in. After LTO, its code is in another. */
Dwarf_Die frame_declaring_unit(const struct frame *frame);

/* Whether the argument registers and the stack pointer are still as the caller left them. */
bool frame_is_at_entry(const struct frame *frame);
/* The address at which the line table ends the prologue, or the entry where it does not tell. */
MUST_USE struct dwfind_error *frame_body_start(const struct frame *frame, uint64_t *address);
/* Whether each call reaches `address` just once, as far as the function's code can be decoded. */
bool frame_passes_once(const struct frame *frame, uint64_t address);
/* False also where the compiler does not say. */
bool frame_is_known_optimised(const struct frame *frame);

/* An optimiser may change how a function is called where it sees every caller. */
bool frame_follows_convention(const struct frame *frame);
/* The same for its result alone, which GCC changes only in a clone. */
bool frame_returns_by_convention(const struct frame *frame);

#endif
