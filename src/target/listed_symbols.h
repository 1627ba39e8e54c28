/* Symbols of any kind by address, just as one table lists them. symbols.h merges and ranks them. */
#ifndef TARGET_LISTED_SYMBOLS_H
#define TARGET_LISTED_SYMBOLS_H

#include "target/image.h"

#include <dwfind/records.h>

enum symbol_source {
	SYMBOLS_OF_FILE,
	SYMBOLS_OF_DEBUG_FILE, /* Or where that has no table, of the file. */
};

/* Those that start last, at or before `address` in its section. The list is in `arena`. */
MUST_USE struct dwfind_error *listed_symbols_before(struct image *image, enum symbol_source source,
						    uint64_t address, struct arena *arena,
						    const struct dwfind_recorded_symbol **found);

#endif
