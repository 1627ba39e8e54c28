/*
 * Source functions that share their code, because a compiler or linker found it identical. gold
 * leaves each DIE its addresses. lld and mold give all but one a tombstone, and GCC gives them no
 * address, so there only a symbol leads to the code. An alias, unlike these, has no source.
 */
#ifndef FUNCTIONS_FOLDING_H
#define FUNCTIONS_FOLDING_H

#include "functions/owners.h"

struct folded_function {
	die_id die;
	struct identity identity;
	const char *name; /* For results. The image owns it. */
};

typedef VECTOR(struct folded_function) folded_list;

/*
 * Appends the source functions, other than `own`, whose calls also run the code at `address`.
 * `own` is one that does, or a copy inlined into it, and need not have addresses. Safe on any
 * thread, and fails only for lack of memory.
 */
MUST_USE struct dwfind_error *functions_folded_at(uint64_t address, struct function_ref own,
						  folded_list *others);
/* The same where the owners of the address are at hand, and its symbol, which may be NULL. */
MUST_USE struct dwfind_error *functions_folded_among(const struct owners *owners,
						     const struct symbol *symbol,
						     struct function_ref own, folded_list *others);

/* Whether a DIE with no code is what folding leaves, given that its symbol names `kept`'s code. */
bool is_remnant_of_folding(struct function_ref remnant, const struct function_tree *kept);
/* Whether two symbols at one address are more than two spellings of one function's name. */
bool names_other_function(const struct symbol *own, const struct symbol *other);

#endif
