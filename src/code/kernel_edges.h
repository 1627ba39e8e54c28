/* The ways through a kernel's code that its bytes do not show, since it patches or traps them. */
#ifndef CODE_KERNEL_EDGES_H
#define CODE_KERNEL_EDGES_H

#include "code/flow_graph.h"

/*
 * Makes a branch of each jump label, test of a processor feature and access that has a fix-up,
 * and lets a WARN() go on. It comes before there are edges, and sets `target`, not `taken`.
 */
MUST_USE struct dwfind_error *apply_kernel_tables(struct flow_graph *graph);

#endif
