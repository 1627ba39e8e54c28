/* The instructions of which exactly one runs for each call of an inlined copy. */
#ifndef POINTS_ENTRY_GATES_H
#define POINTS_ENTRY_GATES_H

#include "points/entry/region.h"

enum gate_kind {
	GATE_MARKED,	  /* It has MARK_START. */
	GATE_FIRST,	  /* The copy's first instruction on some way into it. */
	GATE_BEFORE_LOOP, /* The last one before a loop with which the copy starts. */
	GATE_BEFORE_JOIN, /* The last one on a way that leads into the middle of the copy. */
};

enum gate_doubt {
	GATE_IS_SURE,
	GATE_IN_LOOP,  /* It runs for each round of the copy's own loop. */
	GATE_UNROLLED, /* The same source runs again after it, with no door between. */
	GATE_BYPASSED, /* Some way into the copy has no instruction of its own to probe. */
};

struct gate {
	uint32_t node;
	enum gate_kind kind;
	enum gate_doubt doubt;
};

typedef VECTOR(struct gate) gate_list;

/* Fills `gates`. It finds none where no instruction is the copy's. */
MUST_USE struct dwfind_error *gates_find(struct region *region, gate_list *gates);

#endif
