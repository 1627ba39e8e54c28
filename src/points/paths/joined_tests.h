/*
 * A compiler turns `if (a) goto out; if (b) goto out;` into one test of `a || b`, and gives all its
 * code the line of one `if`.
 */
#ifndef POINTS_PATHS_JOINED_TESTS_H
#define POINTS_PATHS_JOINED_TESTS_H

#include "points/paths/sightings.h"

/*
 * Gives the first `if` its branch back where the comparisons show which that is. Otherwise both
 * get SIGN_JOINED.
 */
MUST_USE struct dwfind_error *part_joined_tests(struct labelled_copy *copy);

#endif
