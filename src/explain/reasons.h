/* An explanation under construction. Each part puts into words what a lower layer decided. */
#ifndef EXPLAIN_REASONS_H
#define EXPLAIN_REASONS_H

#include "base/text.h"
#include "probe/plan.h"

#include <dwfind/why.h>

struct reasons {
	VECTOR(struct dwfind_reason) list;
	struct arena arena;
};

/* Adds `reason` with `text`, which it leaves empty. A count of 0 stands for 1. */
MUST_USE struct dwfind_error *reasons_add(struct reasons *reasons, struct dwfind_reason reason,
					  struct text *text);

/* Appends "FILE:LINE", counting from the directory of the tree's unit, or words for no place. */
void write_place(struct text *text, const struct function_tree *tree,
		 const struct source_file *file, uint32_t line);

/* Gives a reason about a site, and starts its text with the address and the symbol. */
struct dwfind_reason start_on_site(enum dwfind_topic topic, const char *code,
				   const struct dwfind_site *site, struct text *text);

MUST_USE struct dwfind_error *explain_files(struct image *image, const struct lookup *lookup,
					    struct reasons *reasons);
MUST_USE struct dwfind_error *explain_basis(const struct basis *basis, struct reasons *reasons);
MUST_USE struct dwfind_error *explain_lookup(const struct lookup *lookup, struct reasons *reasons);
MUST_USE struct dwfind_error *explain_sites(const struct plan *plan, struct reasons *reasons);
MUST_USE struct dwfind_error *explain_arguments(const struct plan *plan, struct reasons *reasons);
MUST_USE struct dwfind_error *explain_known_bugs(const struct lookup *lookup,
						 struct reasons *reasons);

/* Whether a DIE that the lookup passed over is a prototype without DW_AT_declaration. */
bool is_unmarked_prototype(const struct lookup *lookup, const struct candidate *candidate);

#endif
