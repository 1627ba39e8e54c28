/* What a probe can read to tell one call of a function from another. */
#ifndef BACKENDS_TRACE_FRAMES_H
#define BACKENDS_TRACE_FRAMES_H

#include "probe/value.h"

/* In Go code, the goroutine's address; else NULL. */
const struct dwfind_term *goroutine_at(const struct value_source *source, const struct site *site);
/*
 * A number that stays the same throughout a call, and is lower in the calls that it makes. NULL
 * where no call frame information tells.
 */
MUST_USE struct dwfind_error *frame_at(const struct value_source *source, const struct site *site,
				       bool is_return, const struct dwfind_term **frame);

#endif
