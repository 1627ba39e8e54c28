/*
 * Which function is at an address. There may be several: a linker folds identical functions, and
 * points the DIEs of an inline function's dropped copies at the one that it kept.
 * All of this is safe on any thread, and fails only for lack of memory.
 */
#ifndef FUNCTIONS_OWNERS_H
#define FUNCTIONS_OWNERS_H

#include "functions/identity.h"
#include "target/symbols.h"

enum {
	MAX_OWNERS = 64, /* Of more functions folded together, the rest go unnamed. */
};

/* An out-of-line function whose DIE claims an address. */
struct owner {
	const struct function_tree *tree;
	const struct function_die *function;
	const struct function_die *innermost; /* That function, or a copy inlined into it. */
};

/* Both lists are in file order. A unit may have rows for code that none of its functions claims. */
struct owners {
	size_t count;
	size_t unit_count;
	struct owner items[MAX_OWNERS];
	const struct unit *units[MAX_OWNERS];
};

/* There are none without debuginfo. For units that cannot be read, see unit_problem(). */
MUST_USE struct dwfind_error *owners_at(struct image *image, uint64_t address,
					struct owners *owners);
/* The one that `symbol` names, else the first; NULL where there is none. `symbol` may be NULL. */
MUST_USE struct dwfind_error *owners_choose(const struct owners *owners,
					    const struct symbol *symbol,
					    const struct owner **chosen);

/* The innermost function at `address`, as the symbol there chooses. `die` is NULL for none. */
MUST_USE struct dwfind_error *function_holding(struct image *image, uint64_t address,
					       struct function_ref *function);

#endif
