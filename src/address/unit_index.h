/* What one unit says of an address: the functions that claim it, and their names. */
#ifndef ADDRESS_UNIT_INDEX_H
#define ADDRESS_UNIT_INDEX_H

#include "dwarf/lines.h"
#include "functions/function_index.h"
#include "functions/identity.h"

/* A zeroed index with its `lock` set up is ready to be built. */
struct unit_index {
	const struct unit *unit;
	const struct function_tree *tree; /* Either is NULL where `problem` says why. */
	const struct line_table *lines;
	struct dwfind_error *problem;
	const struct function_index *by_address; /* NULL where `tree` is. */

	pthread_mutex_t lock; /* Guards building, and what follows. */
	bool is_built;
	bool has_codeless;
	struct map names;    /* By the DIE that gives the name. */
	struct map codeless; /* Functions that have no code of their own, by symbol name. */
	struct arena arena;
};

/* Code that belongs to one out-of-line function, as a unit describes it. */
struct claim {
	struct unit_index *index;
	const struct function_die *function;
	const struct function_die *innermost; /* That function, or a copy inlined into it. */
};

enum {
	MAX_CLAIMS = 64, /* Of more functions folded together, the rest go unnamed. */
};

struct claims {
	struct claim items[MAX_CLAIMS];
	size_t count;
};

/* These are safe on any thread, and fail only for lack of memory. Build an index first. */
MUST_USE struct dwfind_error *unit_index_build(struct unit_index *index, const struct unit *unit);
/* Adds a claim for each function that holds `address`. */
void unit_index_claim(struct unit_index *index, uint64_t address, struct claims *claims);
/* The name for results, which the index owns; NULL where there is none. */
MUST_USE struct dwfind_error *unit_index_name(struct unit_index *index,
					      const struct function_die *die, const char **name);
/* The function that `symbol` names, if the unit defines it but gives it no code; else NULL. */
MUST_USE struct dwfind_error *unit_index_codeless(struct unit_index *index, const char *symbol,
						  const struct function_die **die);

void unit_index_release(struct unit_index *index);

#endif
