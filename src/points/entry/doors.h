/*
 * A door is an instruction of a copy that control reaches from outside. Some start a call. The
 * others are pieces that the compiler moved ahead of the call, or left for after it.
 */
#ifndef POINTS_ENTRY_DOORS_H
#define POINTS_ENTRY_DOORS_H

#include "points/entry/region.h"

/* Fills `doors` with those that start a call, in the order of control flow. */
MUST_USE struct dwfind_error *doors_find(struct region *region, node_list *doors);
/* Whether the source at a door runs again further on, with only plain code of the caller's between.
 */
bool door_is_unrolled(struct region *region, uint32_t door);

#endif
