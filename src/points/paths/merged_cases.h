/* Cases of a `switch` that do the same may have one code, whose rows name only one of them. */
#ifndef POINTS_PATHS_MERGED_CASES_H
#define POINTS_PATHS_MERGED_CASES_H

#include "points/paths/passages.h"

/*
 * Where no passage runs a case, casts doubt on those that may have its code. With a jump table,
 * they have its text, or more slots than labels. Without one, its shape is enough.
 */
MUST_USE struct dwfind_error *doubt_merged_cases(const struct labelled_copy *copy,
						 struct passages *passages);

#endif
