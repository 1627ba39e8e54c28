/*
 * Where C's calling convention puts each argument, at a function's first instruction, and the
 * result at its last. Words in registers are counted on every machine; all else only on x86-64 and
 * AArch64.
 */
#ifndef VALUES_PASSING_H
#define VALUES_PASSING_H

#include "types/types.h"
#include "values/term.h"

/* How a record travels, which in C++ its layout does not tell. */
enum passing {
	PASSING_UNKNOWN,
	PASSING_VALUE,
	PASSING_REFERENCE, /* A hidden one, as for a class with a destructor. */
};

/* What the arguments so far have taken. */
struct assignment {
	const struct term_maker *maker;
	size_t general;
	size_t vector;
	uint64_t stack;
	bool is_lost;	    /* The counts are unknown. */
	bool is_stack_lost; /* Only that of the stack is. */
	bool is_on_stack;   /* Of the last argument, or of its hidden pointer. */
};

/* A result in memory takes a hidden argument. `passing` matters only for records. */
struct assignment assignment_start(const struct term_maker *maker, const struct type *result,
				   enum passing passing);
/* The place of the next argument. NULL unless that is beyond doubt. */
const struct dwfind_term *assignment_next(struct assignment *assignment, const struct type *type,
					  enum passing passing);

/* The place of a result that is no plain word. NULL unless that is beyond doubt. */
const struct dwfind_term *result_place(const struct term_maker *maker, const struct type *type,
				       enum passing passing);

#endif
