#include "points/replay/results.h"

#include "source/expressions.h"
#include "values/shown/errno_names.h"

static bool is_return(const struct statement_graph *graph, uint32_t statement)
{
	const struct statement *at = &graph->statements.items[statement];
	return at->kind == STATEMENT_JUMP && at->successors.items[0] == FUNCTION_END;
}

struct call_result returned_constant(const struct statement_graph *graph, uint32_t statement)
{
	struct given_constant given = statement_constant(graph, statement);
	if (!given.is_known || !is_return(graph, statement))
		return (struct call_result){0};
	if (!given.error)
		return (struct call_result){true, false, given.number};
	int number = errno_by_name(given.error, given.error_length);
	return (struct call_result){number != 0, true, -number};
}

/* The result's type may be narrower than the literal, or unsigned. */
static bool is_same_number(int64_t written, int64_t result)
{
	return written == result ||
	       (written < 0 && (result == (uint32_t)written || result == (uint16_t)written ||
				result == (uint8_t)written)) ||
	       (result < 0 && written == (uint32_t)result);
}

/* A statement with a call would have been seen, but that of ERR_PTR() is none. */
static bool may_give_unseen(const struct statement_graph *graph, uint32_t statement,
			    struct call_result result)
{
	struct call_result written = returned_constant(graph, statement);
	return written.is_known ? is_same_number(written.number, result.number)
				: !graph->statements.items[statement].has_call;
}

/* Gives the only `return` that fits the result, and that no call lies before; or NO_STATEMENT. */
static struct dwfind_error *find_return(const struct statement_graph *graph, uint32_t start,
					struct call_result result, uint32_t *previous,
					uint32_t *found)
{
	AUTO_VECTOR node_list queue = {0};
	TRY(VECTOR_PUSH(&queue, start));
	size_t count = 0;
	for (size_t i = 0; i < queue.count; i++)
		VECTOR_FOREACH(next, &graph->statements.items[queue.items[i]].successors) {
			if (*next == NO_STATEMENT || previous[*next] || *next == start)
				continue;
			previous[*next] = queue.items[i] + 1;
			if (is_return(graph, *next) && may_give_unseen(graph, *next, result)) {
				*found = *next;
				count++;
			} else if (!graph->statements.items[*next].has_call) {
				TRY(VECTOR_PUSH(&queue, *next));
			}
		}
	if (count != 1 || !returned_constant(graph, *found).is_known)
		*found = NO_STATEMENT;
	return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the function has statements. */
static struct dwfind_error *add_way(const struct statement_graph *graph, const uint32_t *previous,
				    struct timed_run run, timed_run_list *runs)
{
	struct timed_run before = {previous[run.statement] - 1, run.time, RUN_LIKELY, false};
	if (previous[before.statement])
		TRY(add_way(graph, previous, before, runs));
	run.is_condition = is_condition(&graph->statements.items[run.statement]);
	return VECTOR_PUSH(runs, run);
}

struct dwfind_error *heed_result(const struct statement_graph *graph, struct call_result result,
				 timed_run_list *runs)
{
	if (!result.is_known || runs->count < 3 ||
	    runs->items[runs->count - 1].statement != FUNCTION_END)
		return NULL;
	struct timed_run end = runs->items[runs->count - 1], *exit = &runs->items[runs->count - 2];
	struct call_result written = returned_constant(graph, exit->statement);
	if (written.is_known && !is_same_number(written.number, result.number))
		exit->certainty = RUN_POSSIBLE;
	if (exit->certainty != RUN_POSSIBLE)
		return NULL;
	const struct timed_run *choice = exit - 1;
	while (choice > runs->items && choice->certainty == RUN_POSSIBLE)
		choice--;

	AUTO_FREE uint32_t *previous = calloc(graph->statements.count, sizeof(*previous));
	TRY_ALLOC(previous);
	uint32_t found = NO_STATEMENT;
	TRY(find_return(graph, choice->statement, result, previous, &found));
	/* What was read may be no constant, and so fit too. */
	if (found == NO_STATEMENT || (!written.is_known && is_return(graph, exit->statement)))
		return NULL;
	runs->count = (size_t)(choice + 1 - runs->items);
	TRY(add_way(graph, previous, (struct timed_run){found, end.time, RUN_SURE, false}, runs));
	return VECTOR_PUSH(runs, end);
}
