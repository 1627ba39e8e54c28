/* Whether an address that a user chose starts an instruction. A uprobe elsewhere corrupts code. */
#ifndef POINTS_BOUNDARIES_H
#define POINTS_BOUNDARIES_H

#include "target/symbols.h"

/*
 * Decodes from `start`, which messages call `name`. Fails with REFUSED, naming the boundaries on
 * either side. Where it cannot tell, `*unchecked` says why, and is otherwise NULL.
 */
MUST_USE struct dwfind_error *boundary_check(struct image *image, const char *name, uint64_t start,
					     uint64_t address, const char **unchecked);

#endif
