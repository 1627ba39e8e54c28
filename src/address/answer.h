/* A location, put as the caller gets it. */
#ifndef ADDRESS_ANSWER_H
#define ADDRESS_ANSWER_H

#include "address/locate.h"
#include "address/place.h"

/* Fills in `answer`, from `arena`. Where the location is empty, that is an error in the answer. */
MUST_USE struct dwfind_error *answer_fill(const struct query_place *place,
					  const struct source_location *location, bool no_inlines,
					  struct arena *arena, struct dwfind_address *answer);

#endif
