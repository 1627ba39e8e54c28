/* The function DIE at an address, for the few addresses that a lookup by name meets. */
#ifndef FUNCTIONS_OWNERS_H
#define FUNCTIONS_OWNERS_H

#include "functions/identity.h"

/* In both, `die` is NULL where there is none, and `tree` where no unit claims the address. */

/* The out-of-line function with a range that starts with a symbol's, or that ends with it. */
MUST_USE struct dwfind_error *function_of_symbol(struct image *image, struct range symbol,
						 struct function_ref *function);
/* The innermost function whose code holds `address`. */
MUST_USE struct dwfind_error *function_holding(struct image *image, uint64_t address,
					       struct function_ref *function);

#endif
