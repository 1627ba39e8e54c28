/*
 * A line row stays in force until the next, even across the start of another function. GCC writes
 * none for the padding of -fpatchable-function-entry, nor always for the start of a cold part, so
 * the row in force there is the last of the function before.
 */
#ifndef ADDRESS_OWN_ROW_H
#define ADDRESS_OWN_ROW_H

#include "dwarf/lines.h"
#include "functions/owners.h"

/* The owner's row at `address`, or NULL. Folded functions each have a sequence there. */
MUST_USE struct dwfind_error *own_row(const struct owner *owner, uint64_t address,
				      const struct line_row **row);

/* The row at `address`, for code that no DIE claims. NULL if it starts before `symbol` does. */
MUST_USE struct dwfind_error *own_row_of_symbol(const struct unit *unit,
						const struct symbol *symbol, uint64_t address,
						const struct line_row **row);

#endif
