/* The calls that were inlined into a function. */
#ifndef GO_INLINING_H
#define GO_INLINING_H

#include "go/steps.h"

struct go_call {
	const char *name;    /* Of the function that is called. */
	uint32_t start_line; /* Of that function too; 0 before Go 1.20. */
	int32_t parent;	     /* An earlier call, or -1. */
	int32_t file;	     /* These two are where the call stands. */
	int32_t line;
};

typedef VECTOR(struct go_call) go_call_list;

/* Replaces `calls` with the function's, so that the `call` of each of its `places` is among them.
 */
MUST_USE struct dwfind_error *go_calls_read(const struct go_tables *tables,
					    const struct go_function *function,
					    const go_place_list *places, go_call_list *calls);

/* Whether `word` is in its name, or in that of a function inlined into it. True if damaged. */
bool go_function_mentions(const struct go_tables *tables, const struct go_function *function,
			  const char *word);

#endif
