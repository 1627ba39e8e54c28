/* Go's functions whose names end as those of source files do, such as main.c or main.inl. */
#ifndef POINTS_QUERY_LOOKALIKES_H
#define POINTS_QUERY_LOOKALIKES_H

#include "target/target.h"

/* Whether a word that looks like a file is a function. Where a file may stand, that comes first. */
MUST_USE struct dwfind_error *lookalike_is_function(struct dwfind_target *target, const char *word,
						    bool may_be_file, bool *is_function);

#endif
