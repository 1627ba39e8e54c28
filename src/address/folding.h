/* Code that several functions share, because a compiler or linker found theirs identical. */
#ifndef ADDRESS_FOLDING_H
#define ADDRESS_FOLDING_H

#include "address/locate.h"
#include "address/unit_index.h"

/* The claim of the function that `symbol` names, else the first in the file. There must be one. */
MUST_USE struct dwfind_error *choose_claim(const struct claims *claims, const struct symbol *symbol,
					   const struct claim **chosen);

/* Fills `location->folded`. `aliases` are the symbols that start where the function does. */
MUST_USE struct dwfind_error *list_folded(const struct claims *claims, const struct claim *chosen,
					  struct symbol_span aliases,
					  struct source_location *location);

/* The row at `address`, or NULL. Of several sequences there, it takes the claim's own. */
MUST_USE struct dwfind_error *claimed_row(const struct claim *claim, uint64_t address,
					  const struct line_row **row);

#endif
