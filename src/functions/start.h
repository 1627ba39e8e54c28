/* The symbols of a function's code, which may begin before its DIE says that it does. */
#ifndef FUNCTIONS_START_H
#define FUNCTIONS_START_H

#include "dwarf/unit_facts.h"
#include "target/symbols.h"

/*
 * Those that start at the range. Under -fpatchable-function-entry GCC's range leaves the first
 * no-ops out, so failing that, those of a function that holds the range and ends with it.
 */
static inline struct symbol_span symbols_opening(const struct symbols *symbols, struct range range)
{
	struct symbol_span here = symbols_starting_at(symbols, range.low);
	const struct symbol *holder = here.count > 0 ? NULL : symbol_holding(symbols, range.low);
	bool ends_alike = holder && holder->address + holder->size == range.high;
	return ends_alike ? symbols_starting_at(symbols, holder->address) : here;
}

#endif
