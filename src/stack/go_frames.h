/* What Go's CFI leaves out. It gives the depth of each frame, and no more. */
#ifndef STACK_GO_FRAMES_H
#define STACK_GO_FRAMES_H

#include "stack/rules.h"

bool go_is_code(const struct code_point *point, const struct cfi_row *row);

/* Whether this is Go code for x86-64 that has set its frame pointer, which no row says. */
bool go_has_record(const struct code_point *point, const struct cfi_row *row);

/* What becomes of a goroutine while its thread is on another stack. */
enum go_switch {
	GO_SWITCH_NONE,
	GO_SWITCH_WAITS,
	GO_SWITCH_LEAVES, /* It is handed to the scheduler. */
	GO_SWITCH_MAY_LEAVE,
};

/* For a call that Go's runtime made after it had changed to another stack. */
enum go_switch go_switch_before(const struct code_point *point);

/* Whether this is a function that Go's signal handler makes the interrupted code seem to call. */
bool go_is_injected(const struct code_point *point);
/* The room in which the handler then saves the link register. */
unsigned go_injection_size(const struct arch *arch);

/* With a link register, Go's CFI calls the signal handler outermost. */
void go_amend_rules(const struct code_point *point, struct rules *rules);

#endif
