#include "points/paths/joined_tests.h"

#include "points/paths/outcomes.h"

static bool may_be_joined(const struct labelled_copy *copy, uint32_t first, uint32_t *second)
{
	const struct statement *all = copy->source->statements.items;
	if (all[first].kind != STATEMENT_IF || all[first].successors.count != 2)
		return false;
	*second = all[first].successors.items[1];
	if (*second == NO_STATEMENT || all[*second].kind != STATEMENT_IF)
		return false;
	if (has_sign(copy, first, SIGN_BRANCH) == has_sign(copy, *second, SIGN_BRANCH))
		return false;
	uint32_t arms[] = {all[first].successors.items[0], all[*second].successors.items[0]};
	return arms[0] != NO_STATEMENT && arms[1] != NO_STATEMENT &&
	       all[arms[0]].same_text == all[arms[1]].same_text;
}

static struct dwfind_error *fits_both(const struct labelled_copy *copy, const uint32_t *conditions,
				      uint32_t first_branch, uint32_t second_branch, bool *fits)
{
	enum dwfind_branch senses[2];
	TRY(sense_of_test(copy, conditions[0], first_branch, &senses[0]));
	TRY(sense_of_test(copy, conditions[1], second_branch, &senses[1]));
	*fits = senses[0] && senses[1];
	return NULL;
}

/* The two tests may have been swapped, so each must fit its own branch and not the other. */
static struct dwfind_error *find_first_branch(const struct labelled_copy *copy,
					      const uint32_t *conditions, uint32_t *found)
{
	const struct flow_graph *flow = &copy->code->flow;
	uint32_t branches[2];
	size_t count = 0;
	*found = NO_NODE;
	for (uint32_t node = copy->first_node; node < copy->end_node; node++) {
		if (copy->nodes[node].statement != conditions[1] || !copy->nodes[node].is_fork)
			continue;
		if (count == 2)
			return NULL;
		branches[count++] = node;
	}
	if (count < 2 || !flow->nodes.items[branches[0]].falls_through ||
	    copy->nodes[branches[0] + 1].last != branches[1])
		return NULL;
	bool fits, fits_swapped;
	TRY(fits_both(copy, conditions, branches[0], branches[1], &fits));
	TRY(fits_both(copy, conditions, branches[1], branches[0], &fits_swapped));
	*found = fits && !fits_swapped ? branches[0] : NO_NODE;
	return NULL;
}

struct dwfind_error *part_joined_tests(struct labelled_copy *copy)
{
	uint32_t pair[2];
	for (pair[0] = 0; pair[0] < copy->source->statements.count; pair[0]++) {
		uint32_t branch = NO_NODE;
		if (!may_be_joined(copy, pair[0], &pair[1]))
			continue;
		if (!has_sign(copy, pair[0], SIGN_BRANCH))
			TRY(find_first_branch(copy, pair, &branch));
		if (branch == NO_NODE) {
			copy->signs[pair[0]] |= 1 << SIGN_JOINED;
			copy->signs[pair[1]] |= 1 << SIGN_JOINED;
			continue;
		}
		copy->signs[pair[0]] |= 1 << SIGN_BRANCH;
		for (uint32_t node = branch + 1;
		     node-- > copy->first_node && copy->nodes[node].last == branch;)
			if (copy->nodes[node].statement == pair[1])
				copy->nodes[node].statement = pair[0];
		VECTOR_FOREACH(start, &copy->statement_rows)
			if (start->statement > pair[0] && start->statement <= pair[1] &&
			    copy->nodes[start->node].last == branch)
				start->statement = pair[0];
	}
	return NULL;
}
