/* Where Go's own calling convention puts a function's first result. */
#ifndef VALUES_GO_RESULTS_H
#define VALUES_GO_RESULTS_H

#include "types/types.h"
#include "values/term.h"

/* NULL where it is on the stack, or the machine's registers are not known. */
const struct dwfind_term *go_result_place(const struct term_maker *maker, const struct type *type);

#endif
