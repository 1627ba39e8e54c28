#include "points/paths/carried_doubts.h"

struct carrier {
	const struct statement_graph *graph;
	struct passages *passages;
	uint32_t *ways_in; /* By statement. */
	bool *is_queued;   /* By visit. */
	node_list visits;  /* Those that may be in another statement than they say. */
};

static void carrier_release(struct carrier *carrier)
{
	free(carrier->ways_in);
	free(carrier->is_queued);
	vector_release(&carrier->visits);
}

static struct dwfind_error *doubt_visit(struct carrier *carrier, uint32_t visit)
{
	if (visit == NO_INDEX || carrier->is_queued[visit])
		return NULL;
	carrier->is_queued[visit] = true;
	return VECTOR_PUSH(&carrier->visits, visit);
}

/* Where ways of the source meet, the statement that really ran may have led there too. */
static struct dwfind_error *doubt_onward(struct carrier *carrier, const struct passage *passage,
					 uint32_t statement)
{
	for (uint32_t i = 0; i < passage->step_count; i++) {
		struct run *run = &carrier->passages->runs.items[passage->first_run + i];
		if (carrier->graph->statements.items[statement].kind != STATEMENT_PLAIN ||
		    run->statement == FUNCTION_END || carrier->ways_in[run->statement] > 1)
			return NULL;
		doubt_run(run);
		statement = run->statement;
	}
	return doubt_visit(carrier, passage->to);
}

static bool ends_in_doubt(const struct passages *passages, const struct passage *passage)
{
	if (passage->step_count == 0)
		return false;
	const struct run *last =
		&passages->runs.items[passage->first_run + passage->step_count - 1];
	return last->statement != FUNCTION_END &&
	       (last->certainty == RUN_LIKELY || last->certainty == RUN_POSSIBLE);
}

struct dwfind_error *carry_doubts(const struct statement_graph *graph, struct passages *passages)
{
	CLEANUP(carrier_release) struct carrier carrier = {.graph = graph, .passages = passages};
	TRY_ALLOC(carrier.ways_in = calloc(graph->statements.count, sizeof(*carrier.ways_in)));
	TRY_ALLOC(carrier.is_queued = calloc(passages->visits.count + 1, sizeof(bool)));
	VECTOR_FOREACH(statement, &graph->statements)
		VECTOR_FOREACH(next, &statement->successors)
			if (*next != NO_STATEMENT)
				carrier.ways_in[*next]++;
	VECTOR_FOREACH(passage, &passages->all)
		if (ends_in_doubt(passages, passage))
			TRY(doubt_visit(&carrier, passage->to));
	for (size_t i = 0; i < carrier.visits.count; i++) {
		const struct visit *visit = &passages->visits.items[carrier.visits.items[i]];
		for (uint32_t way = 0;
		     way < visit->passage_count && visit->statement != NO_STATEMENT; way++)
			TRY(doubt_onward(&carrier, &passages->all.items[visit->first_passage + way],
					 visit->statement));
	}
	return NULL;
}
