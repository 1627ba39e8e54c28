/* Decoding a DWARF expression into a tree, with or without a running program to ask. */
#ifndef VALUES_EXPRESSION_H
#define VALUES_EXPRESSION_H

#include "dwarf/values/location_list.h"
#include "values/term.h"

struct expression {
	struct bytes bytes;
	const struct location_unit *unit;  /* NULL in CFI. */
	const struct dwfind_term *initial; /* Pushed first, unless NULL. */
	/*
	 * Gives the frame base for DW_OP_fbreg, the CFA, an implicit pointer, a dropped
	 * parameter, or the register of DW_OP_bregx. Where it is NULL, all but the last are damage.
	 */
	const struct dwfind_term *(*ask_frame)(void *data, const struct expression *expression,
					       struct operation operation);
	/* Unless NULL, each step is evaluated at once, so that loops can be followed. */
	dwfind_term_reader *read;
	void *data;
	bool is_value; /* What it leaves on the stack is the object, as for a call site. */
};

/* The object of `bits` bits that an expression locates. One in memory is a load. */
const struct dwfind_term *expression_decode(const struct term_maker *maker,
					    const struct expression *expression, uint64_t bits);
/* For an expression that only computes a number, as those of CFI do. */
const struct dwfind_term *expression_decode_number(const struct term_maker *maker,
						   const struct expression *expression);

#endif
