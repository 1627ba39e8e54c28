/*
 * A line row stays in force until the next, even across the start of another function. GCC writes
 * none for the padding of -fpatchable-function-entry, nor always for the start of a cold part, so
 * the row in force there is the last of the function before.
 */
#ifndef ADDRESS_OWN_ROW_H
#define ADDRESS_OWN_ROW_H

#include "address/unit_index.h"
#include "target/symbols.h"

bool claim_owns_row(const struct claim *claim, const struct line_row *row);

/* The row at `address`, for code that no DIE claims. NULL if it starts before `symbol` does. */
const struct line_row *own_row_of_symbol(const struct unit_index *index,
					 const struct symbol *symbol, uint64_t address);

#endif
