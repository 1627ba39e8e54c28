/*
 * For each way through a copy's code, the statements that run on it. The walk follows the flow
 * graph and the graph of statements together, so code that several statements share is read once
 * for each.
 */
#ifndef POINTS_PATHS_PASSAGES_H
#define POINTS_PATHS_PASSAGES_H

#include "points/paths/runs.h"

/* A fork of the code, reached while one statement runs. */
struct visit {
	uint32_t fork;
	uint32_t statement;
	uint32_t earlier;	/* Another visit of that fork, or NO_INDEX. */
	bool is_shared;		/* The fork has other visits. */
	uint32_t first_passage; /* Those that leave it are adjacent. */
	uint32_t passage_count;
};

/* A stretch of code, as it runs after one visit. */
struct passage {
	uint32_t from; /* Both are visits, or NO_INDEX where the function is entered or left. */
	uint32_t to;
	uint32_t first; /* Its first node, or NO_NODE for a conditional tail call. */
	uint32_t first_run;
	uint32_t run_count;
	uint32_t step_count; /* So many of its first runs are the cheapest reading, in order. */
};

struct passages {
	VECTOR(struct visit) visits;
	VECTOR(struct passage) all;
	run_list runs;
};

#define AUTO_PASSAGES CLEANUP(passages_release)

/* Fills `passages`, which starts zeroed. */
MUST_USE struct dwfind_error *passages_find(const struct labelled_copy *copy,
					    struct passages *passages);
void passages_release(struct passages *passages);

#endif
