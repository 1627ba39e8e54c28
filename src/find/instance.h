/* What one DIE with code is: a copy, an inlined copy or a continuation, and where it starts. */
#ifndef FIND_INSTANCE_H
#define FIND_INSTANCE_H

#include "find/lookup.h"

/* `function` has code, or an entry PC. Of several symbols there, one for `name` is preferred. */
MUST_USE struct dwfind_error *instance_of_die(const struct symbols *symbols,
					      struct function_ref function, const char *name,
					      struct instance *instance);

MUST_USE struct dwfind_error *instance_of_symbol(const struct symbols *symbols,
						 const struct symbol *symbol, struct arena *arena,
						 struct instance *instance);

#endif
