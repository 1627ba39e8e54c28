/* Running the DWARF expressions that CFI may hold. */
#ifndef STACK_EXPRESSION_H
#define STACK_EXPRESSION_H

#include "stack/machine.h"

/* `cfa` is pushed first, unless NULL. Gives COMPLETE, or why there is no result. */
enum dwfind_stack_reason evaluate_expression(struct bytes bytes, const struct registers *registers,
					     const struct memory *memory, const uint64_t *cfa,
					     uint64_t *result);

#endif
