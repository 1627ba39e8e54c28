/* Cases of a `switch` that say the same may have one code, whose rows name only one of them. */
#ifndef POINTS_PATHS_MERGED_CASES_H
#define POINTS_PATHS_MERGED_CASES_H

#include "points/paths/passages.h"

/* Casts doubt on the runs of each case that has a twin which no passage runs. */
MUST_USE struct dwfind_error *doubt_merged_cases(const struct statement_graph *graph,
						 struct passages *passages);

#endif
