/* Grouping instances into definitions. */
#ifndef FIND_DEFINITIONS_H
#define FIND_DEFINITIONS_H

#include "find/lookup.h"

/* An instance, with what tells its definition from any other. */
struct finding {
	struct instance instance;
	const char *name;    /* For results. */
	const char *generic; /* That name without template arguments. */
	const char *base_name;
	const struct source_file *file;
	uint32_t decl_line;
	enum evidence evidence;
};

struct findings {
	struct lookup *lookup;
	const struct symbols *symbols;
	VECTOR(struct finding) all;
	struct map names; /* By the address of a linkage name, since demangling is slow. */
};

/* Adds an instance of the function that `candidate` stands for. */
MUST_USE struct dwfind_error *findings_add(struct findings *findings,
					   const struct candidate *candidate,
					   const struct instance *instance, enum evidence evidence);
/* Adds an instance under the name of its symbol. `candidate` is the DIE there, or NULL. */
MUST_USE struct dwfind_error *findings_add_by_symbol(struct findings *findings,
						     const struct candidate *candidate,
						     const struct instance *instance);
/* Fills the lookup's definitions. */
MUST_USE struct dwfind_error *findings_group(struct findings *findings);
void findings_release(struct findings *findings);

#endif
