/* What DW_AT_producer tells of a compiler. A unit may have none, so each takes NULL. */
#ifndef DWARF_PRODUCER_H
#define DWARF_PRODUCER_H

#include <stdbool.h>

/* Any of GCC's front ends, and GNU as. */
bool producer_is_gnu(const char *producer);
/* Whether GCC recorded its switches, and the last -O among them turns optimisation on. */
bool producer_records_optimising(const char *producer);

#endif
