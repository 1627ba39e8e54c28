/* A unit's subprogram and inlined-subroutine DIEs, read in one quick pass. */
#ifndef DWARF_FUNCTION_TREE_H
#define DWARF_FUNCTION_TREE_H

#include "base/range_index.h"
#include "dwarf/unit_facts.h"

/* Each field is what this DIE itself says; identity.h follows the links. Absent is 0 or NULL. */
struct function_die {
	die_id id;
	die_id link; /* DW_AT_abstract_origin, or else DW_AT_specification. */
	const char *name;
	const char *linkage_name;
	uint64_t entry_pc;  /* An address, also where the DIE has an offset. */
	uint32_t parent;    /* The function DIE around this one, or NO_INDEX. */
	uint32_t end;	    /* The index after its last descendant. */
	uint32_t scope;	    /* The namespace or type around it, or NO_INDEX. */
	uint32_t decl_file; /* NO_INDEX where absent, as is call_file. */
	uint32_t decl_line;
	uint32_t decl_column;
	uint32_t call_file;
	uint32_t call_line;
	uint32_t call_column;
	uint32_t first_range;
	uint32_t range_count; /* Of live code only. */
	uint16_t entry_view;
	bool is_inlined : 1; /* DW_TAG_inlined_subroutine */
	bool is_declaration : 1;
	bool is_abstract : 1; /* It has DW_AT_inline. */
	bool is_external : 1;
	bool is_artificial : 1;
	bool is_noreturn : 1;
	bool is_discarded : 1; /* It, or the function around it, has only a linker's tombstones. */
	bool has_entry_pc : 1;
	bool has_broken_link : 1;   /* It has a link that leads to no unit. */
	bool has_broken_ranges : 1; /* Its range list cannot be decoded to the end. */
	bool has_named_parameter : 1;
	bool has_unnamed_parameter : 1;
};

/* A namespace, or a type that holds functions. */
struct scope_die {
	const char *name;
	uint32_t parent;   /* NO_INDEX at the top, or directly inside a function. */
	uint32_t function; /* The function DIE around it, or NO_INDEX. */
	uint32_t decl_file;
	uint32_t decl_line;
	uint32_t lambda_number; /* From 1, in source order, for a function's unnamed types. */
	uint16_t tag;
	bool is_inline; /* Source may leave an inline namespace out of a name. */
};

typedef VECTOR(struct function_die) function_die_list;

/* A declaration in a scope, which nothing in its unit links to. Most DIEs of C++ are such. */
struct idle_declaration {
	uint32_t offset; /* In the unit. */
	uint32_t scope;
};

struct function_tree {
	const struct unit *unit;
	const char *producer; /* These two are the split unit's, where unit_facts() has none. */
	unsigned language;
	bool marks_prototypes; /* Some have DW_AT_declaration, so it is free of GCC bug 97060. */
	bool is_damaged;       /* Some function has a broken link or broken ranges. */
	function_die_list functions;	      /* In file order: parents come first. */
	VECTOR(struct idle_declaration) idle; /* In file order, and not among `functions`. */
	VECTOR(struct scope_die) scopes;
	range_list ranges;
	VECTOR(uint32_t) block_starts; /* How many functions lie before each block of the unit. */
};

bool language_is_c(unsigned language);

/* Reads a tree for the caller to release. */
MUST_USE struct dwfind_error *function_tree_read(const struct unit *unit,
						 struct function_tree *tree);
void function_tree_release(struct function_tree *tree);
/* The same, read on first use and owned by the debuginfo. Only this sets DIEs aside as idle. */
MUST_USE struct dwfind_error *unit_functions(const struct unit *unit,
					     const struct function_tree **tree);

/* Decodes the tree's idle declarations, for the caller to release. */
MUST_USE struct dwfind_error *function_tree_read_idle(const struct function_tree *tree,
						      function_die_list *dies);

/* Says so where a function of the tree has lost its name or its addresses; else NULL. */
MUST_USE struct dwfind_error *function_tree_damage(const struct function_tree *tree);

/* For a loop over all functions that reads their names, and has come to `index`. */
static inline void function_prefetch_names(const function_die_list *dies, size_t index)
{
	const size_t distance = 16;
	if (index + distance >= dies->count)
		return;
	/* Prefetching NULL would walk the page tables each time. */
	const struct function_die *ahead = &dies->items[index + distance];
	__builtin_prefetch(ahead->name ?: (const char *)ahead);
	__builtin_prefetch(ahead->linkage_name ?: (const char *)ahead);
}

/* NULL where `id` is no function DIE of this tree. An idle one is decoded now, and kept. */
const struct function_die *function_tree_find(const struct function_tree *tree, die_id id);
/* In the DIE's own order, so the first need not be the lowest. */
struct range_span function_ranges(const struct function_tree *tree, const struct function_die *die);
bool function_holds(const struct function_tree *tree, const struct function_die *die,
		    uint64_t address);
/* The out-of-line function that `die` is, or is inlined into. */
const struct function_die *function_outermost(const struct function_tree *tree,
					      const struct function_die *die);
/* The function DIE around `die`, or NULL. */
const struct function_die *function_parent(const struct function_tree *tree,
					   const struct function_die *die);

#endif
