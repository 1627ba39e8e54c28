/* CFI rules, with the names of their registers and in words. */
#ifndef ADDRESS_CFI_RULES_H
#define ADDRESS_CFI_RULES_H

#include "dwarf/cfi/cfi.h"

#include <dwfind/cfi.h>

/* Sets the CFA, the return address and the registers of `shown`, from `arena`. */
MUST_USE struct dwfind_error *show_rules(const struct image *image, const struct cfi_row *row,
					 struct arena *arena, struct dwfind_cfi_row *shown);

#endif
