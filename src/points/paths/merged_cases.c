#include "points/paths/merged_cases.h"

struct standing {
	bool is_run;
	bool is_doubted;
};

/* How many statements two cases have in common, if that is all up to a jump or a join; else 0. */
static size_t twin_length(const struct statement_graph *graph, uint32_t one, uint32_t other)
{
	size_t length = 0;
	while (one != other) {
		if (one == NO_STATEMENT || other == NO_STATEMENT ||
		    length == graph->statements.count)
			return 0;
		const struct statement *a = &graph->statements.items[one];
		const struct statement *b = &graph->statements.items[other];
		if (a->kind != b->kind || a->same_text != b->same_text)
			return 0;
		length++;
		if (a->kind != STATEMENT_PLAIN)
			break;
		one = a->successors.items[0];
		other = b->successors.items[0];
	}
	return length;
}

static void doubt_twins(const struct statement_graph *graph, const struct statement *choice,
			uint32_t lost, struct standing *standings)
{
	VECTOR_FOREACH(twin, &choice->successors) {
		uint32_t at = *twin;
		for (size_t left = twin_length(graph, at, lost); left > 0; left--) {
			standings[at].is_doubted = true;
			if (left > 1)
				at = graph->statements.items[at].successors.items[0];
		}
	}
}

struct dwfind_error *doubt_merged_cases(const struct statement_graph *graph,
					struct passages *passages)
{
	AUTO_FREE struct standing *standings = calloc(graph->statements.count, sizeof(*standings));
	TRY_ALLOC(standings);
	VECTOR_FOREACH(run, &passages->runs)
		standings[run->statement].is_run |= run->certainty != RUN_POSSIBLE;
	VECTOR_FOREACH(choice, &graph->statements) {
		if (choice->kind != STATEMENT_SWITCH)
			continue;
		VECTOR_FOREACH(next, &choice->successors)
			if (*next != NO_STATEMENT && !standings[*next].is_run)
				doubt_twins(graph, choice, *next, standings);
	}
	VECTOR_FOREACH(run, &passages->runs)
		if (standings[run->statement].is_doubted && run->certainty != RUN_POSSIBLE)
			run->certainty = RUN_LIKELY;
	return NULL;
}
