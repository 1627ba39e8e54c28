/* Many addresses, answered together. */
#ifndef ADDRESS_BATCH_H
#define ADDRESS_BATCH_H

#include "address/place.h"
#include "base/parallel.h"

struct batch_entry {
	struct dwfind_address shown;
	struct query_place place;
	const struct dwfind_error *problem; /* What the debuginfo could not tell. */
};

struct batch {
	struct dwfind_addresses shown; /* First, so that the caller's pointer is the batch's. */
	struct dwfind_context *context;
	struct dwfind_target *target;
	struct dwfind_address_options options;
	VECTOR(struct batch_entry) entries;
	struct arena arenas[MAX_WORKERS];
};

#define AUTO_BATCH CLEANUP(batch_release)

MUST_USE struct dwfind_error *batch_new(struct dwfind_target *target,
					const struct dwfind_address_options *options,
					struct batch **batch);
/* One with no target, which takes only batch_add_placed(). */
MUST_USE struct dwfind_error *batch_new_placed(struct dwfind_context *context,
					       struct batch **batch);
/* Adds a query that the caller has placed, or else failed to with `error`, which it takes. */
MUST_USE struct dwfind_error *batch_add_placed(struct batch *batch, struct dwfind_address shown,
					       struct query_place place,
					       struct dwfind_error *error);
/* Finds the frames of all entries, and hands the batch over to the caller. */
MUST_USE struct dwfind_error *batch_finish(struct batch **batch,
					   struct dwfind_addresses **addresses);
void batch_release(struct batch **batch);

#endif
