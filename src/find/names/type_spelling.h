/* Whether two lists of types are the same, though one is as typed and one as a compiler wrote it.
 */
#ifndef FIND_NAMES_TYPE_SPELLING_H
#define FIND_NAMES_TYPE_SPELLING_H

#include "find/names/name_parts.h"

/*
 * Each is a list in its brackets. Spaces, namespaces, the place of const and the spelling of
 * integer types make no difference. `typed` may name its parameters, and may leave out the last
 * arguments of a template, or give globs for some.
 */
bool types_match(struct slice typed, struct slice recorded);
/* The same, for a `recorded` list from which every const was dropped. */
bool types_match_but_for_const(struct slice typed, struct slice recorded);

#endif
