/* The DIEs of a lookup, those that they lead to, and the call sites that lead to them. */
#ifndef EXPLAIN_RELATED_DIES_H
#define EXPLAIN_RELATED_DIES_H

#include "find/lookup.h"

struct related_die {
	die_id id;
	die_id link;   /* Where its origin or specification leads, or NO_DIE. */
	die_id inside; /* The function DIE around it, or NO_DIE. */
};

typedef VECTOR(struct related_die) related_list;

/* In file order, none twice. */
MUST_USE struct dwfind_error *find_related_dies(const struct lookup *lookup, related_list *dies);
/* NULL where the list lacks it. */
const struct related_die *related_die_find(const related_list *dies, die_id id);

#endif
