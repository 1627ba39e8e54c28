/* Whether a typed C++ or Rust path means a recorded one. */
#ifndef FIND_NAMES_NAME_PATHS_H
#define FIND_NAMES_NAME_PATHS_H

#include "find/names/name_parts.h"

/*
 * `typed` must match the last parts of `recorded`. It may leave out template arguments, anonymous
 * namespaces, and the type or the trait of <Type as Trait>. Parameters are not compared.
 */
bool path_means(const struct name_parts *typed, const char *recorded);
bool bases_match(struct slice typed, struct slice recorded);

#endif
