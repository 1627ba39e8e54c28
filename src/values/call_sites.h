/* The DIEs that describe a function's calls, and what each call passes. */
#ifndef VALUES_CALL_SITES_H
#define VALUES_CALL_SITES_H

#include "values/frame.h"
#include "values/term.h"

struct call_site {
	uint64_t address; /* Of some byte of the call or the jump. */
	Dwarf_Die die;
	bool is_tail;
};

typedef VECTOR(struct call_site) call_site_list;

/* Those of the frame's out-of-line function, with all that is inlined into it, by address. */
MUST_USE struct dwfind_error *call_sites_read(const struct frame *frame, call_site_list *sites);
/* NULL where none describes it. */
const struct call_site *call_site_of(const call_site_list *sites, struct range instruction);
/* Whether a jump that has no site is sure to be no tail call. */
bool call_sites_hold_all_tail_calls(const struct frame *frame);

/* How a callee asks for something that it was passed. */
struct passed_name {
	uint64_t number; /* A register's, or the offset of the DIE of a dropped parameter. */
	bool is_dropped;
	bool is_pointee; /* It means what that pointed to. */
};

/* For the operand of an entry value. False where no call site can give that. */
bool passed_name_of(const struct dwfind_term *operand, struct passed_name *name);

/* The terms below are for the caller's `frame` during the call, and missing where none is given. */

/* Where an indirect call went. */
MUST_USE struct dwfind_error *call_site_target(const struct term_maker *maker,
					       const struct frame *frame,
					       const struct call_site *site,
					       const struct dwfind_term **target);
MUST_USE struct dwfind_error *call_site_passed(const struct term_maker *maker,
					       const struct frame *frame,
					       const struct call_site *site,
					       struct passed_name wanted,
					       const struct dwfind_term **passed);

#endif
