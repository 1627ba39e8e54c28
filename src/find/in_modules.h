/* The functions that a kernel lacks, and one of its modules has. */
#ifndef FIND_IN_MODULES_H
#define FIND_IN_MODULES_H

#include "find/lookup.h"

/*
 * Replaces `lookup` by that in the loaded module which has the function, if one has. Fails where
 * several have, since an answer is of one image. Only the running kernel has loaded modules.
 */
MUST_USE struct dwfind_error *lookup_in_loaded_modules(struct dwfind_target *target,
						       const char *name, const char *file,
						       struct lookup *lookup);
/* The error that names the module of `kernel` with such a function, or NULL where none has. */
MUST_USE struct dwfind_error *lead_to_module(struct image *kernel, const char *name);

#endif
