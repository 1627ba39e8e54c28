/*
 * Where a function truly starts. Calls arrive at its symbol. Under -fpatchable-function-entry
 * no-ops come first, and GCC leaves that padding out of the function's DIE and its line rows.
 */
#ifndef FUNCTIONS_START_H
#define FUNCTIONS_START_H

#include "dwarf/lines.h"
#include "functions/identity.h"
#include "target/symbols.h"

/* The symbols of a function's range: those that start with it, or with its padding. */
struct symbol_span symbols_opening(const struct symbols *symbols, struct range range);
/* The reverse: the out-of-line function with a range that `symbol` opens. `die` may be NULL. */
MUST_USE struct dwfind_error *function_of_symbol(struct image *image, const struct symbol *symbol,
						 struct function_ref *function);

/*
 * The row with which a function's code starts, if it has padding: the first after the symbol's
 * first byte, since one at that byte may be the last of the function before. Else NULL.
 */
const struct line_row *row_after_padding(const struct line_table *lines,
					 const struct symbol *symbol);

/* Where the code after some padding starts. With no padding, `row` is NULL. */
struct padding_end {
	const struct unit *unit;
	const struct line_row *row;
	struct function_ref function; /* `die` is NULL where none has addresses. */
};

/* For an address of `symbol` that no DIE claims: the end of the padding that it lies in. */
MUST_USE struct dwfind_error *padding_at(struct image *image, const struct symbol *symbol,
					 uint64_t address, struct padding_end *end);

#endif
