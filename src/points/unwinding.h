/*
 * A uretprobe replaces the return address, and keeps the true ones in a stack of its own. So an
 * unwinder that comes to the frame ends the program, and a switch of stacks mixes returns up.
 */
#ifndef POINTS_UNWINDING_H
#define POINTS_UNWINDING_H

#include "base/map.h"
#include "points/site.h"

enum hazard_kind {
	HAZARD_NONE,
	HAZARD_THROWS,
	HAZARD_MAY_THROW, /* It calls C++ code that cannot be read. */
	HAZARD_SWITCHES_STACKS,
};

struct hazard {
	enum hazard_kind kind;
	const char *callee; /* The symbol to blame; NULL for an indirect call. */
};

/*
 * Follows the direct calls of the function that starts at the site. `harmless` holds the symbols
 * that earlier searches of this image have cleared.
 */
MUST_USE struct dwfind_error *find_return_hazard(struct image *image, const struct site *site,
						 struct map *harmless, struct hazard *hazard);

#endif
