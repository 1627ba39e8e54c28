/* From the assembler operands of an SDT marker to trees. */
#ifndef PROBE_MARKER_ARGUMENTS_H
#define PROBE_MARKER_ARGUMENTS_H

#include "probe/fetch_syntax.h"
#include "target/markers.h"

/* Either `term` and `type` are set, or `refusal`. */
struct marker_argument {
	const char *name; /* arg1, arg2 and so on. */
	const struct dwfind_term *term;
	struct fetch_type type;
	const char *refusal; /* A clause that says why no probe can fetch it. */
};

struct marker_arguments {
	const struct marker_argument *items;
	size_t count;
};

/* One item for each operand, in order. The result is in `arena`. */
MUST_USE struct dwfind_error *marker_arguments(struct image *image, const struct marker *marker,
					       struct arena *arena,
					       struct marker_arguments *arguments);

#endif
