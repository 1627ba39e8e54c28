/* The instructions of which exactly one runs for each call of an inlined copy. */
#ifndef POINTS_ENTRY_PLACEMENT_H
#define POINTS_ENTRY_PLACEMENT_H

#include "points/entry/region.h"

enum placement_kind {
	PLACED_AT_ENTRY_ROW, /* It has an entry row. */
	PLACED_FIRST,	     /* The copy's first instruction on some way into it. */
	PLACED_BEFORE_LOOP,  /* The last one before a loop with which the copy starts. */
	PLACED_BEFORE_JOIN,  /* The last one on a way that leads into the middle of the copy. */
};

enum placement_doubt {
	PLACED_SURELY,
	PLACED_IN_LOOP,	 /* It runs for each round of the copy's own loop. */
	PLACED_UNROLLED, /* The same source runs again after it, with no start between. */
	PLACED_BYPASSED, /* Some way into the copy has no instruction of its own to probe. */
};

struct placement {
	uint32_t node;
	enum placement_kind kind;
	enum placement_doubt doubt;
};

typedef VECTOR(struct placement) placement_list;

/* Fills `placements`. It finds none where no instruction is the copy's. */
MUST_USE struct dwfind_error *placements_find(struct region *region, placement_list *placements);

#endif
