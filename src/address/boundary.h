/* What the code before an address says of it: whether a call could return there. */
#ifndef ADDRESS_BOUNDARY_H
#define ADDRESS_BOUNDARY_H

#include "target/image.h"

enum boundary {
	BOUNDARY_UNKNOWN, /* No function holds the byte before, or its code cannot be decoded. */
	BOUNDARY_AFTER_CALL,
	BOUNDARY_AFTER_OTHER,
	BOUNDARY_NONE, /* It is inside an instruction. */
};

/* Fails only for lack of memory. */
MUST_USE struct dwfind_error *boundary_at(struct image *image, uint64_t address,
					  enum boundary *boundary);

#endif
