/*
 * Control reaches some of a copy's instructions from outside it. Some of those start a call. The
 * others belong to pieces that the compiler hoisted above the call, or sank below it.
 */
#ifndef POINTS_ENTRY_STARTS_H
#define POINTS_ENTRY_STARTS_H

#include "points/entry/region.h"

/* Fills `starts` in reverse postorder, and flags them. */
MUST_USE struct dwfind_error *starts_find(struct region *region, node_list *starts);
/* Whether the source at a start runs again, with only plain code of the caller's between. */
bool start_is_unrolled(struct region *region, uint32_t start);

#endif
