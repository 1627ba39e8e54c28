/* What Go's CFI leaves out. It gives the depth of each frame, and no more. */
#ifndef STACK_GO_FRAMES_H
#define STACK_GO_FRAMES_H

#include "stack/rules.h"

bool go_is_code(const struct code_point *point, const struct cfi_row *row);

/* Whether this is Go code for x86-64 that has set its frame pointer, which no row says. */
bool go_has_record(const struct code_point *point, const struct cfi_row *row);

/* Whether this is a call that Go's runtime made after it had changed to another stack. */
bool go_has_switched_stacks(const struct code_point *point);

#endif
