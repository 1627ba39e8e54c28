/* Paths as text. Nothing here looks at the file system. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <stdbool.h>

const char *path_last_component(const char *path);

/* Drops "//", "/./" and "x/.." in place. A leading "./" stays. */
void path_normalise(char *path);

const char *path_without_leading_dot(const char *path);
/* What follows `prefix` in `path`, where it covers whole components; else NULL. */
const char *path_after_prefix(const char *path, const char *prefix);

/* Whether the glob matches the last whole components of `path`; all of it, if it starts with "/".
 */
bool path_matches(const char *path, const char *pattern);

#endif
