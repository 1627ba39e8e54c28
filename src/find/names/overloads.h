/* Telling C++ overloads apart by their parameters. */
#ifndef FIND_NAMES_OVERLOADS_H
#define FIND_NAMES_OVERLOADS_H

#include "find/names/name_parts.h"
#include "functions/identity.h"

/* `typed` has parameters. Where it has no qualifier, the function may be const or not. */
bool mangled_overload_matches(const struct name_part *typed, const char *mangled);
/* Also tries the types as declared, which keep their typedefs. */
MUST_USE struct dwfind_error *overload_matches(const struct name_part *typed,
					       struct debuginfo *info,
					       const struct identity *identity, bool *matches);

#endif
