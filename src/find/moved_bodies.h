/* Giving a definition the bodies that were moved out of it, which functions/bodies.h describes. */
#ifndef FIND_MOVED_BODIES_H
#define FIND_MOVED_BODIES_H

#include "find/definitions.h"
#include "find/matches.h"

/* The parts of a coroutine bear its name. This moves them from definitions to the bodies. */
MUST_USE struct dwfind_error *findings_take_coroutine_parts(struct findings *findings,
							    const struct query *query);
/* Puts a part that only its symbol led to among the bodies, with its inlined copies. */
MUST_USE struct dwfind_error *findings_take_part(struct findings *findings,
						 struct function_ref part);

/* Adds each body to its function, as a continuation. Call it once all other instances are in. */
MUST_USE struct dwfind_error *findings_add_bodies(struct findings *findings);

#endif
