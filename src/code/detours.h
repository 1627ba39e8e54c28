/* Other instructions that run exactly as often as a given one, for a probe that it cannot take. */
#ifndef CODE_DETOURS_H
#define CODE_DETOURS_H

#include "code/flow_graph.h"

/* What may happen between the two instructions, in either direction. */
struct detour {
	uint64_t address;
	uint32_t registers_changed; /* As in struct instruction. */
	bool changes_frame;	    /* It stores to the function's own stack. */
	bool has_call;
	/* It is exact only while the function's jump labels are as the file has them. */
	bool is_provisional;
};

typedef VECTOR(struct detour) detour_list;

/* Appends the near ones, nearest first. None lies beyond a call that always runs, but `node`. */
MUST_USE struct dwfind_error *flow_detours(const struct flow_graph *graph, uint32_t node,
					   detour_list *detours);

#endif
