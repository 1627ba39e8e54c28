/* The DIEs that bear a name, or that lead to one that does. */
#ifndef FIND_MATCHES_H
#define FIND_MATCHES_H

#include "find/lookup.h"
#include "find/names/names.h"

/* A NULL member passes everything. */
struct query {
	const struct name_pattern *name;
	const char *file;
	const char *prefix; /* With neither of those: functions that lack it may be left out. */
};

/*
 * Fills `lookup->candidates` and `lookup->missing`. Verdicts go by each DIE alone, so far.
 * `bodies` gets those that were moved out of a function that is asked for, and are named otherwise.
 */
MUST_USE struct dwfind_error *matches_collect(struct lookup *lookup, const struct query *query,
					      function_ref_list *bodies);

#endif
