/*
 * The registers that a call may overwrite. GCC keeps values in any other across a call of code that
 * it can see, whatever the calling convention says.
 */
#ifndef STACK_CALLS_CLOBBERS_H
#define STACK_CALLS_CLOBBERS_H

#include "stack/calls/routines.h"

struct clobbers {
	uint32_t general; /* Bit N is register N. */
	bool has_others;  /* Such as any vector register. */
};

/* For the call before a return address. They are all, unless its code and its callees' is known. */
MUST_USE struct dwfind_error *clobbers_before(struct routines *routines, const struct place *place,
					      struct clobbers *clobbers);

#endif
