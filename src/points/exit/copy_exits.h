/*
 * The ways out of an inlined copy. Its body is the nodes that control reaches only through its
 * entries, and from which some of its code is still to come. So each call takes just one of the
 * edges that leave the body, and nothing else takes any.
 */
#ifndef POINTS_EXIT_COPY_EXITS_H
#define POINTS_EXIT_COPY_EXITS_H

#include "functions/function_graph.h"
#include "points/site.h"

/* Appends a site for each way out of the copy that has these entries, of which there are some. */
MUST_USE struct dwfind_error *copy_exits(const struct function_graph *graph,
					 const struct site *entries, size_t count,
					 site_list *exits);

#endif
