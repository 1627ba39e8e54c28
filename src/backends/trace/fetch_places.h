/* The memory that tracefs can copy: a constant offset from a register, a symbol or a load. */
#ifndef BACKENDS_TRACE_FETCH_PLACES_H
#define BACKENDS_TRACE_FETCH_PLACES_H

#include "kernel/kernel_rules.h"
#include "values/term.h"

enum {
	MAX_COPY = TRACEFS_MAX_ARRAY * sizeof(uint64_t),
};

/* An address as tracefs takes it. A symbol or a constant has its own number in `offset`. */
struct fetch_place {
	const struct dwfind_term *base;
	int64_t offset;
	bool is_user;
};

/* The place `offset` bytes after an address. Its base may be a choice between two addresses. */
struct fetch_place fetch_place_at(const struct dwfind_term *address, int64_t offset, bool is_user);
bool places_share_base(struct fetch_place a, struct fetch_place b);
/* How far `to` lies after `from`. */
uint64_t place_distance(struct fetch_place from, struct fetch_place to);
const struct dwfind_term *load_at_place(const struct term_maker *maker, struct fetch_place place);

/* Also $argN and $retval. */
bool term_is_in_register(const struct dwfind_term *term);
/* Whether tracefs can copy all the memory that a reached term reads. */
bool term_is_traceable(const struct arch *arch, const struct dwfind_term *reached);

#endif
