/* Grouping instances into definitions. */
#ifndef FIND_DEFINITIONS_H
#define FIND_DEFINITIONS_H

#include "base/parallel.h"
#include "find/lookup.h"

/* One worker's names, by the address of a linkage name, since demangling is slow. */
struct namer {
	struct map names;
	struct arena arena;
};

/* The state of a lookup while its definitions are being filled. */
struct findings {
	struct lookup *lookup;
	const struct symbols *symbols;
	struct map keys;
	struct namer namers[MAX_WORKERS];
	function_ref_list bodies; /* For moved_bodies.h to place. */
};

/* Adds the instance of each candidate that is one. */
MUST_USE struct dwfind_error *findings_add_instances(struct findings *findings);
/* Adds an instance of the function that `candidate` stands for. */
MUST_USE struct dwfind_error *findings_add(struct findings *findings,
					   const struct candidate *candidate,
					   const struct instance *instance, enum evidence evidence);
/* Adds an instance under the name of its symbol. `candidate` is the DIE there, or NULL. */
MUST_USE struct dwfind_error *findings_add_by_symbol(struct findings *findings,
						     const struct candidate *candidate,
						     const struct instance *instance);
/* Puts the definitions and their instances in order, and drops those that have none left. */
MUST_USE struct dwfind_error *findings_finish(struct findings *findings);
void findings_release(struct findings *findings);

#endif
