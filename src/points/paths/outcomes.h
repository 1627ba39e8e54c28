/* Which outcome of a machine's condition is the true one of the source's. */
#ifndef POINTS_PATHS_OUTCOMES_H
#define POINTS_PATHS_OUTCOMES_H

#include "points/paths/sightings.h"

enum {
	MOST_ARM_STATEMENTS = 8,
};

struct statement_span {
	const uint32_t *items;
	size_t count;
};

struct select {
	uint32_t node; /* NO_NODE where none is known to stand for the condition. */
	enum dwfind_branch when_true;
};

static inline enum dwfind_branch branch_opposite(enum dwfind_branch branch)
{
	return branch == DWFIND_BRANCH_TAKEN ? DWFIND_BRANCH_NOT_TAKEN : DWFIND_BRANCH_TAKEN;
}

/* By the operator of a simple condition, and the test at `node`. NONE where those do not tell. */
MUST_USE struct dwfind_error *sense_of_test(const struct labelled_copy *copy, uint32_t condition,
					    uint32_t node, enum dwfind_branch *when_true);

/*
 * Whether an `if` that is left within a stretch is computed there without a branch, and not just
 * known beforehand. `is_entered` where it also starts within it.
 */
MUST_USE struct dwfind_error *is_if_converted(const struct labelled_copy *copy,
					      const struct stretch *stretch, uint32_t condition,
					      bool is_entered, bool *is_converted);
/* The conditional move that chooses between the arms of such an `if`. */
MUST_USE struct dwfind_error *find_select(const struct labelled_copy *copy,
					  const struct stretch *stretch, uint32_t condition,
					  struct statement_span if_true,
					  struct statement_span if_false, struct select *select);

#endif
