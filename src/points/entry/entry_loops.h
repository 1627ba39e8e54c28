/* Loops at the start of an out-of-line function, which set its entry's hits apart from its calls.
 */
#ifndef POINTS_ENTRY_ENTRY_LOOPS_H
#define POINTS_ENTRY_ENTRY_LOOPS_H

#include "points/entry/hosts.h"

/* Gives the reason why the host's own entry may not fire once for each call, or NULL. */
MUST_USE struct dwfind_error *entry_loop_doubt(const struct host *host, const char **doubt);
/* The same for code that has no DIE, and so no graph. */
const char *symbol_loop_doubt(struct image *image, const struct symbol *symbol);

#endif
