/* CFI that leaves the return address in the link register, although a call overwrites it. */
#ifndef ADDRESS_UNSAVED_RETURN_H
#define ADDRESS_UNSAVED_RETURN_H

#include "dwarf/cfi/cfi.h"

/* Whether the row has the return address in the register that a call put it in. */
bool return_is_in_link_register(const struct image *image, const struct cfi_row *row);

/*
 * Where no row of the FDE saves the return address, finds the first call in its code. Code that
 * cannot be decoded has none.
 */
MUST_USE struct dwfind_error *find_unsaved_call(struct image *image, const struct cfi_fde *fde,
						bool *found, uint64_t *call);

#endif
