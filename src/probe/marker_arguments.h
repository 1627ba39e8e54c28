/* From the assembler operands of an SDT marker to what tracefs fetches. */
#ifndef PROBE_MARKER_ARGUMENTS_H
#define PROBE_MARKER_ARGUMENTS_H

#include "target/markers.h"

/* Either `fetch` and `type` are set, or `refusal`. */
struct marker_argument {
	const char *name;    /* arg1, arg2 and so on. */
	const char *fetch;   /* Such as "%di", "-20(%bp)" or "\5". */
	const char *type;    /* Such as "s32" or "u64". */
	const char *refusal; /* A clause that says why tracefs cannot fetch it. */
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
