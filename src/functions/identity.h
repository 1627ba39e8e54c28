/* Which source function a DIE stands for, by its origin and specification links, in any unit. */
#ifndef FUNCTIONS_IDENTITY_H
#define FUNCTIONS_IDENTITY_H

#include "dwarf/files.h"
#include "dwarf/function_tree.h"

/* Each field comes from the nearest DIE of the chain that has it, and outlives the tree. */
struct identity {
	const char *name;
	const char *linkage_name;
	const struct source_file *file;
	uint32_t decl_line;
	uint32_t decl_column;
	bool is_external;
	die_id last; /* Where the chain ends. */
};

/* What the symbol table would call the function. NULL where it has no name. */
static inline const char *symbol_name_of(const struct identity *identity)
{
	return identity->linkage_name ? identity->linkage_name : identity->name;
}

/* Whether two DIEs stand for one function, as its copies in several units do. */
bool is_same_function(const struct identity *a, const struct identity *b);

/* `tree` is NULL for code that has no DIE. */
bool code_is_go(struct image *image, const struct function_tree *tree);

struct function_ref {
	const struct function_tree *tree;
	const struct function_die *die;
};

typedef VECTOR(struct function_ref) function_ref_list;

/* Moves along the DIE's link. `die` becomes NULL where that leads to no function. */
MUST_USE struct dwfind_error *function_follow(struct function_ref *ref);

/* Fails only for lack of memory. */
MUST_USE struct dwfind_error *function_identify(const struct function_tree *tree,
						const struct function_die *die,
						struct identity *identity);

/* The name with those of the DIEs around its declaration; NULL where it has none. */
MUST_USE struct dwfind_error *function_scoped_name(const struct function_tree *tree,
						   const struct function_die *die,
						   struct arena *arena, const char **name);
/* The name as the source would spell it in full, such as depot::Bin::fill. */
MUST_USE struct dwfind_error *function_qualified_name(const struct function_tree *tree,
						      const struct function_die *die,
						      struct arena *arena, const char **name);
/* The name for results: that one, or the linkage name if demangling is off. */
MUST_USE struct dwfind_error *function_display_name(const struct function_tree *tree,
						    const struct function_die *die,
						    struct arena *arena, const char **name);
/* The same, made once and owned by the debuginfo. Safe on any thread. */
MUST_USE struct dwfind_error *function_kept_name(const struct function_tree *tree,
						 const struct function_die *die, const char **name);

#endif
