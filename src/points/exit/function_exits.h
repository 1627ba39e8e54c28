/* The instructions by which control leaves a function's code and goes back to its caller. */
#ifndef POINTS_EXIT_FUNCTION_EXITS_H
#define POINTS_EXIT_FUNCTION_EXITS_H

#include "code/flow_graph.h"
#include "points/site.h"

/* What all exits of a call that starts at `entry` have in common. */
struct site exit_model(const struct site *entry);
/* Whether the node is an exit. If so, fills in the address of `site` and the way out. */
bool exit_at_node(const struct flow_graph *graph, uint32_t node, struct site *site);
/* Where the node is a jump that may leave unseen, gives the exits from `first` on a doubt. */
MUST_USE struct dwfind_error *exits_heed_unknown_jump(const struct flow_graph *graph, uint32_t node,
						      site_list *exits, size_t first);

/* Appends each exit of an out-of-line function. */
MUST_USE struct dwfind_error *function_exits(const struct flow_graph *graph, struct site model,
					     site_list *exits);

#endif
