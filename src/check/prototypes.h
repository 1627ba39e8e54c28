/*
 * Telling a prototype that lacks DW_AT_declaration, as GCC bug 97060 leaves it, from the DIE of a
 * definition whose code was folded or dropped. Neither has an address or DW_AT_inline.
 */
#ifndef CHECK_PROTOTYPES_H
#define CHECK_PROTOTYPES_H

#include "dwarf/files.h"
#include "dwarf/function_tree.h"
#include "dwarf/lines.h"

enum prototype_likeness {
	UNLIKE_PROTOTYPE,
	/*
	 * A definition could look the same: it has no parameters, or C++ let it name none. It is
	 * one if its unit marks other prototypes.
	 */
	MAYBE_PROTOTYPE,
	LIKE_PROTOTYPE,
};

/* By the DIE and its unit alone. The caller must still rule out that code leads to the DIE. */
enum prototype_likeness prototype_likeness(const struct function_tree *tree,
					   const struct function_die *die);

/*
 * Whether code with no DIE has rows at a declaration, which makes that a definition. Nothing else
 * shows a weak function that GCC folded, once a strong one has taken its symbol.
 */
MUST_USE struct dwfind_error *find_stray_rows(const struct unit *unit,
					      const struct line_table *lines,
					      const struct source_file *file, uint32_t decl_line,
					      bool *found);

/* Whether the producer is GCC, or unknown as in the partial units of dwz. */
bool producer_may_be_gcc(const char *producer);

#endif
