/* Which code a running process has mapped. */
#ifndef STACK_LIVE_LIVE_MAPS_H
#define STACK_LIVE_LIVE_MAPS_H

#include "stack/live/snapshot.h"
#include "stack/mappings.h"

/* Fills an empty space. Files are opened later, through `modules->process`. */
MUST_USE struct dwfind_error *live_map_files(const struct snapshot *snapshot,
					     struct modules *modules, struct address_space *space);

#endif
