/* The "Code:" line of an oops: the bytes around the program counter, whose own are marked. */
#ifndef ADDRESS_LOGS_OOPS_CODE_H
#define ADDRESS_LOGS_OOPS_CODE_H

#include "address/place.h"

#include <dwfind/logs.h>

/*
 * `text` follows the label, and gives no instructions unless it is all code. `counter` has no image
 * where its place is unknown; `model` then gives the machine.
 */
MUST_USE struct dwfind_error *oops_disassemble(const char *text, struct image *model,
					       const struct query_place *counter,
					       struct arena *arena,
					       const struct dwfind_oops_instruction **instructions);

#endif
