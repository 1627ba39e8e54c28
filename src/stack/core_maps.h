/* Which files a core's process had mapped. */
#ifndef STACK_CORE_MAPS_H
#define STACK_CORE_MAPS_H

#include "stack/core_file.h"
#include "stack/mappings.h"

/* From NT_FILE, or else from the program that the user gave and the loader's list of libraries. */
MUST_USE struct dwfind_error *core_map_files(struct core_file *core, struct modules *modules,
					     struct address_space *space);

#endif
