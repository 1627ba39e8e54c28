/* Where the map of a process's run-time code is. */
#ifndef STACK_JIT_MODULES_H
#define STACK_JIT_MODULES_H

#include "stack/mappings.h"

/* The module that bears the map of `pid`, which is read on first use. It may name nothing. */
MUST_USE struct dwfind_error *jit_module(struct modules *modules, const struct address_space *space,
					 int32_t pid, struct module **module);

#endif
