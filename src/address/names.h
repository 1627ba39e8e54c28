/* The module and the symbols that a query names. */
#ifndef ADDRESS_NAMES_H
#define ADDRESS_NAMES_H

#include "address/query.h"
#include "target/symbols.h"
#include "target/target.h"

/* The module or library that the query names, or else the target's first image. */
MUST_USE struct dwfind_error *image_for_query(struct dwfind_target *target,
					      const struct address_query *query,
					      struct image **image);

/* Appends the symbols in code that have exactly this name. */
MUST_USE struct dwfind_error *code_symbols_named(struct image *image, const char *name,
						 symbol_list *found);

/*
 * Appends the symbols in code that bear the query's name, or else those of the functions that it
 * means, from the first image that has any. `with_parts` adds their clones and
 * continuations. Fails with NOT_FOUND where no image has any.
 */
MUST_USE struct dwfind_error *symbols_for_query(struct dwfind_target *target,
						const struct address_query *query, bool with_parts,
						struct image **image, symbol_list *found);

#endif
