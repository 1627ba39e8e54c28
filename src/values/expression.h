/* Reducing a DWARF expression to a location, with no running program to ask. */
#ifndef VALUES_EXPRESSION_H
#define VALUES_EXPRESSION_H

#include "dwarf/values/location_list.h"
#include "values/location.h"

/* Asked only by an expression that needs them. Each gives a place in memory, or a loss. */
struct frame_bases {
	struct dwfind_error *(*frame_base)(const struct frame *frame, struct location *base);
	struct dwfind_error *(*cfa)(const struct frame *frame, struct location *base);
};

struct expression {
	struct bytes bytes;
	const struct location_unit *unit;
	struct frame_bases bases; /* Either may be NULL where it would be circular. */
};

MUST_USE struct dwfind_error *expression_locate(const struct frame *frame,
						const struct expression *expression,
						struct part part, struct location *location);

/* The part of a constant that is given as its bytes in memory. */
struct location location_in_bytes(struct bytes bytes, bool big_endian, struct part part);
/* The part of a value that is in a register or is a number. */
struct location location_in_value(struct term value, bool big_endian, struct part part);

#endif
