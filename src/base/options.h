/*
 * The public structs that a caller fills in. Each starts with its size, so that a program works
 * with an older or a newer library. A new field must mean "as before" when it is zero, and must
 * start at or past the old size: callers leave anything in the padding at the end.
 */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "base/error.h"

/*
 * Copies `given`, which may be NULL, and zeroes the fields that it lacks. Fails with USAGE where it
 * has no size, or sets a field that this version does not know.
 */
#define OPTIONS_READ(known, given) options_read(known, sizeof(*(known)), given)

MUST_USE struct dwfind_error *options_read(void *known, size_t known_size, const void *given);

#endif
