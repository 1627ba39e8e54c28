#include "points/replay/runs.h"

static const struct footprint *print_at(const struct cut_trail *cut, uint32_t time)
{
	return &cut->trail->prints.items[time];
}

/* NO_NODE at the end of a stretch. */
static uint32_t next_in_stretch(const struct flow_graph *flow, uint32_t node)
{
	struct node_span next = neighbours(&flow->successors, node);
	return next.count == 1 && !flow->nodes.items[node].exit ? next.items[0] : NO_NODE;
}

struct dwfind_error *trail_cut(struct cut_trail *cut)
{
	uint32_t count = (uint32_t)cut->trail->prints.count;
	for (uint32_t start = 0, time = 1; time <= count; time++) {
		if (time < count && !print_at(cut, time)->follows_gap &&
		    next_in_stretch(cut->flow, print_at(cut, time - 1)->node) != NO_NODE)
			continue;
		TRY(VECTOR_PUSH(&cut->legs, (struct leg){start, time}));
		start = time;
	}
	const struct footprint *last = print_at(cut, count - 1);
	const struct flow_node *node = &cut->flow->nodes.items[last->node];
	if (last->outcome == DWFIND_BRANCH_TAKEN && node->flow == FLOW_BRANCH &&
	    flow_returns_at(node))
		TRY(VECTOR_PUSH(&cut->legs, (struct leg){count, count}));
	return NULL;
}

/* Drives the passages of a copy along a trail. */
struct player {
	const struct script *script;
	const struct cut_trail *cut;
	timed_run_list *runs;
	uint32_t visit;
	/* After a gap, shared code may be that of any of its statements. */
	bool is_guessing;

	struct leg leg;
	const struct passage *passage;
};

static bool passes(const struct flow_graph *flow, const struct passage *passage, uint32_t node)
{
	uint32_t at = passage->first;
	for (size_t left = flow->nodes.count; at != NO_NODE && at != node && left > 0; left--)
		at = next_in_stretch(flow, at);
	return at == node;
}

/* A call starts outside the copy, so a passage that comes from there is the best. */
static const struct passage *passage_through(struct player *player, uint32_t node)
{
	const struct passages *passages = &player->script->passages;
	const struct passage *found = NULL;
	VECTOR_FOREACH(passage, &passages->all) {
		if (!passes(player->cut->flow, passage, node))
			continue;
		if (player->leg.start == 0 &&
		    (passage->from == NO_INDEX ||
		     passages->visits.items[passage->from].statement == FUNCTION_END))
			return passage;
		player->is_guessing |= found != NULL;
		found = found ?: passage;
	}
	return found;
}

static const struct passage *next_passage(struct player *player)
{
	const struct passages *passages = &player->script->passages;
	const struct footprint *first = player->leg.start < player->leg.end
						? print_at(player->cut, player->leg.start)
						: NULL;
	if (player->visit != NO_INDEX && !(first && first->follows_gap)) {
		const struct visit *visit = &passages->visits.items[player->visit];
		player->is_guessing &= visit->is_shared;
		for (uint32_t way = 0; way < visit->passage_count; way++)
			if (passages->all.items[visit->first_passage + way].first ==
			    (first ? first->node : NO_NODE))
				return &passages->all.items[visit->first_passage + way];
	}
	player->visit = NO_INDEX;
	return first ? passage_through(player, first->node) : NULL;
}

/* NO_INDEX where the leg lacks the node. */
static uint32_t time_of(const struct player *player, uint32_t node)
{
	for (uint32_t time = player->leg.start; time < player->leg.end; time++)
		if (print_at(player->cut, time)->node == node)
			return time;
	return node == NO_NODE ? player->leg.start : NO_INDEX;
}

static enum dwfind_branch outcome_of_move(const struct player *player, const struct run *run)
{
	uint32_t time = time_of(player, run->node);
	return time == NO_INDEX ? DWFIND_BRANCH_NONE : print_at(player->cut, time)->outcome;
}

static const struct statement *statement_of(const struct player *player, uint32_t statement)
{
	return &player->script->function->graph.statements.items[statement];
}

static struct dwfind_error *add_run(const struct player *player, const struct run *run,
				    uint32_t time, bool is_guess)
{
	enum certainty certainty = is_guess || player->is_guessing ? RUN_POSSIBLE : run->certainty;
	return VECTOR_PUSH(player->runs,
			   (struct timed_run){run->statement, time, certainty,
					      is_condition(statement_of(player, run->statement))});
}

static bool may_follow(const struct statement *statement, uint32_t next)
{
	VECTOR_FOREACH(successor, &statement->successors)
		if (*successor == next)
			return true;
	return false;
}

/* The other arm of an `if` that became a conditional move comes after the cheapest reading. */
static struct dwfind_error *add_other_arm(const struct player *player, uint32_t after,
					  uint32_t time)
{
	const struct passage *passage = player->passage;
	const struct run *all = player->script->passages.runs.items + passage->first_run;
	for (uint32_t i = passage->step_count; after != NO_STATEMENT && i < passage->run_count;
	     i++) {
		if (!all[i].select || !may_follow(statement_of(player, after), all[i].statement))
			continue;
		enum dwfind_branch outcome = outcome_of_move(player, &all[i]);
		if (outcome && outcome != all[i].select)
			continue;
		TRY(add_run(player, &all[i], time, !outcome));
		after = all[i].statement;
	}
	return NULL;
}

static struct dwfind_error *play_passage(const struct player *player)
{
	const struct passages *passages = &player->script->passages;
	const struct passage *passage = player->passage;
	uint32_t now = player->leg.start;
	if (player->visit != NO_INDEX)
		TRY(add_other_arm(player, passages->visits.items[player->visit].statement, now));
	for (uint32_t i = 0; i < passage->step_count; i++) {
		const struct run *run = &passages->runs.items[passage->first_run + i];
		uint32_t time = time_of(player, run->node);
		/* The probe of an entry may lie after the first statements. */
		if (time == NO_INDEX && (player->leg.start > 0 || now > 0) && !run->select)
			continue;
		enum dwfind_branch outcome = run->select ? outcome_of_move(player, run) : 0;
		if (outcome && outcome != run->select)
			continue;
		now = time == NO_INDEX || run->select ? now : time;
		TRY(add_run(player, run, now, run->select && !outcome));
		if (is_condition(statement_of(player, run->statement)))
			TRY(add_other_arm(player, run->statement, now));
	}
	return NULL;
}

static struct dwfind_error *play_cues(const struct script *script, const struct cut_trail *cut,
				      timed_run_list *runs)
{
	const struct cue *all = script->cues.items;
	for (uint32_t time = 0; time < cut->trail->prints.count; time++) {
		uint32_t node = print_at(cut, time)->node;
		for (size_t i = PARTITION_POINT(k, script->cues.count, all[k].node < node);
		     i < script->cues.count && all[i].node == node; i++) {
			struct timed_run run = {all[i].line ? all[i].line + FUNCTION_END
							    : FUNCTION_START,
						time, RUN_LIKELY, all[i].is_condition};
			if (runs->count > 0 &&
			    runs->items[runs->count - 1].statement == run.statement)
				runs->items[runs->count - 1].is_condition |= run.is_condition;
			else
				TRY(VECTOR_PUSH(runs, run));
		}
	}
	return NULL;
}

struct dwfind_error *script_runs(const struct script *script, const struct cut_trail *cut,
				 timed_run_list *runs)
{
	if (!has_statements(script->function))
		return play_cues(script, cut, runs);
	struct player player = {script, cut, runs, .visit = NO_INDEX};
	VECTOR_FOREACH(leg, &cut->legs) {
		player.leg = *leg;
		player.passage = next_passage(&player);
		if (player.passage)
			TRY(play_passage(&player));
		player.visit = player.passage ? player.passage->to : NO_INDEX;
	}
	return NULL;
}
