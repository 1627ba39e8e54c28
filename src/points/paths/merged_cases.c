#include "points/paths/merged_cases.h"

struct standing {
	bool is_run;
	bool is_doubted;
};

/*
 * How many statements two cases have in common, if that is all up to a jump or a join; else 0.
 * Without `by_text`, only calls must be spelt alike.
 */
static size_t twin_length(const struct statement_graph *graph, uint32_t one, uint32_t other,
			  bool by_text)
{
	size_t length = 0;
	while (one != other) {
		if (one == NO_STATEMENT || other == NO_STATEMENT ||
		    length == graph->statements.count)
			return 0;
		const struct statement *a = &graph->statements.items[one];
		const struct statement *b = &graph->statements.items[other];
		if (a->kind != b->kind || a->has_call != b->has_call ||
		    ((by_text || a->has_call) && a->same_text != b->same_text))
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
			uint32_t lost, bool by_text, struct standing *standings)
{
	VECTOR_FOREACH(twin, &choice->successors) {
		uint32_t at = *twin;
		for (size_t left = twin_length(graph, at, lost, by_text); left > 0; left--) {
			standings[at].is_doubted = true;
			if (left > 1)
				at = graph->statements.items[at].successors.items[0];
		}
	}
}

/* Whether a jump table sends more values along a passage than its case has labels. */
static bool is_crowded(const struct labelled_copy *copy, const struct statement *choice,
		       const struct passage *passage, uint32_t taken)
{
	size_t labels = 0;
	VECTOR_FOREACH(next, &choice->successors)
		labels += *next == taken;
	return copy->code->flow.nodes.items[passage->first].table_slots > labels &&
	       taken != choice->successors.items[choice->successors.count - 1];
}

/* Returns whether the switch has a jump table. */
static bool doubt_crowded_cases(const struct labelled_copy *copy, const struct statement *choice,
				struct passages *passages)
{
	bool has_table = false;
	VECTOR_FOREACH(visit, &passages->visits) {
		if (visit->statement != choice - copy->source->statements.items ||
		    copy->code->flow.nodes.items[visit->fork].flow != FLOW_INDIRECT_JUMP)
			continue;
		has_table = true;
		for (uint32_t way = 0; way < visit->passage_count; way++) {
			const struct passage *passage =
				&passages->all.items[visit->first_passage + way];
			if (passage->step_count == 0)
				continue;
			struct run *runs = &passages->runs.items[passage->first_run];
			if (is_crowded(copy, choice, passage, runs->statement))
				doubt_arm(copy->source, runs, passage->step_count);
		}
	}
	return has_table;
}

static bool is_lost(uint32_t statement, const struct standing *standings)
{
	return statement != NO_STATEMENT && !standings[statement].is_run;
}

static bool has_lost_case(const struct statement *choice, const struct standing *standings)
{
	VECTOR_FOREACH(next, &choice->successors)
		if (is_lost(*next, standings))
			return true;
	return false;
}

struct dwfind_error *doubt_merged_cases(const struct labelled_copy *copy, struct passages *passages)
{
	const struct statement_graph *graph = copy->source;
	AUTO_FREE struct standing *standings = calloc(graph->statements.count, sizeof(*standings));
	TRY_ALLOC(standings);
	VECTOR_FOREACH(run, &passages->runs)
		standings[run->statement].is_run |= run->certainty != RUN_POSSIBLE;
	VECTOR_FOREACH(choice, &graph->statements) {
		if (choice->kind != STATEMENT_SWITCH || !has_lost_case(choice, standings))
			continue;
		bool has_table = doubt_crowded_cases(copy, choice, passages);
		VECTOR_FOREACH(next, &choice->successors)
			if (is_lost(*next, standings))
				doubt_twins(graph, choice, *next, has_table, standings);
	}
	VECTOR_FOREACH(run, &passages->runs)
		if (standings[run->statement].is_doubted && run->certainty != RUN_POSSIBLE)
			run->certainty = RUN_LIKELY;
	return NULL;
}
