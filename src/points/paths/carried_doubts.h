/* A reading ends at a fork, but a doubt about its last statement does not. */
#ifndef POINTS_PATHS_CARRIED_DOUBTS_H
#define POINTS_PATHS_CARRIED_DOUBTS_H

#include "points/paths/passages.h"

/* Doubts the runs beyond a fork that follow from nothing but a doubted run before it. */
MUST_USE struct dwfind_error *carry_doubts(const struct statement_graph *graph,
					   struct passages *passages);

#endif
