/* A tree as a fetch. tracefs takes a chain of loads, and one field of the bits that it ends in. */
#ifndef BACKENDS_TRACEFS_FETCH_H
#define BACKENDS_TRACEFS_FETCH_H

#include "probe/value.h"

/* The `record` of the back end. */
MUST_USE struct dwfind_error *tracefs_record(const struct site_scope *scope,
					     const struct argument_request *request,
					     struct value *value);

/* Whether an address is a base with offsets and loads of words. */
bool tracefs_is_chain(const struct arch *arch, const struct dwfind_term *address);
/* Appends a register, or a load at such an address, with no type. */
void tracefs_write_fetch(const struct arch *arch, const struct dwfind_term *term,
			 struct text *fetch);

/*
 * What keeps tracefs from fetching a scalar, or the best placed of the first words of a record.
 * LOSS_NONE where its location does not.
 */
enum loss tracefs_loss(const struct term_maker *maker, const struct object *object);

#endif
