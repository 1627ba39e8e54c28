/* Loops at the start of an out-of-line function, which set its entry's hits apart from its calls.
 */
#ifndef POINTS_ENTRY_ENTRY_LOOPS_H
#define POINTS_ENTRY_ENTRY_LOOPS_H

#include "points/entry/hosts.h"

/* Moves the entry of an out-of-line copy past Go's stack check, or gives it a doubt. */
MUST_USE struct dwfind_error *entry_heed_loops(const struct host *host, struct site *entry);
/* The same for code that has no DIE. */
MUST_USE struct dwfind_error *symbol_entry_heed_loops(struct image *image, struct site *entry);

#endif
