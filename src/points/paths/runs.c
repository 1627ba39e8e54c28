#include "points/paths/runs.h"

#include "points/paths/outcomes.h"

static const struct statement *statement_of(const struct way *way, uint32_t statement)
{
	return &way->reader->copy->source->statements.items[statement];
}

static struct dwfind_error *add_run(const struct way *way, const struct step *step,
				    enum certainty certainty)
{
	const node_list *nodes = &way->stretch.nodes;
	uint32_t node =
		nodes->count ? nodes->items[step->at < nodes->count ? step->at : nodes->count - 1]
			     : NO_NODE;
	return VECTOR_PUSH(way->runs, (struct run){step->statement, node, step->row, certainty,
						   DWFIND_BRANCH_NONE});
}

static size_t step_index(const struct reading *reading, size_t from, uint32_t statement)
{
	while (from < reading->steps.count && reading->steps.items[from].statement != statement)
		from++;
	return from;
}

/* The steps of two readings from a condition up to the statement where they meet again. */
struct arms {
	struct range own;
	struct range rival;
};

static struct arms arms_after(const struct reading *own, size_t own_start,
			      const struct reading *rival, size_t rival_start)
{
	struct arms arms = {{own_start, own_start}, {rival_start, rival->steps.count}};
	for (; arms.own.high < own->steps.count; arms.own.high++) {
		arms.rival.high =
			step_index(rival, rival_start, own->steps.items[arms.own.high].statement);
		if (arms.rival.high < rival->steps.count)
			break;
	}
	return arms;
}

static struct dwfind_error *add_rival(const struct way *way, const struct reading *rival,
				      struct arms arms)
{
	for (size_t i = arms.own.low; i < arms.own.high; i++) {
		struct run *run = &way->runs->items[way->first_run + i];
		if (run->certainty == RUN_SURE && !run->select)
			run->certainty =
				way->best.steps.items[i].is_seen ? RUN_LIKELY : RUN_POSSIBLE;
	}
	for (size_t i = arms.rival.low; i < arms.rival.high; i++)
		TRY(add_run(way, &rival->steps.items[i], RUN_POSSIBLE));
	return NULL;
}

static struct statement_span statements_of(const struct reading *reading, struct range steps,
					   uint32_t *room)
{
	struct statement_span span = {room, 0};
	for (size_t i = steps.low; i < steps.high && span.count < MOST_ARM_STATEMENTS; i++)
		room[span.count++] = reading->steps.items[i].statement;
	return span;
}

static bool is_straight(const struct way *way, const struct reading *reading, struct range steps)
{
	for (size_t i = steps.low; i < steps.high; i++)
		if (is_condition(statement_of(way, reading->steps.items[i].statement)))
			return false;
	return steps.high - steps.low <= MOST_ARM_STATEMENTS;
}

/* An `if` with no branch: both its arms are computed, and a conditional move may choose. */
static struct dwfind_error *add_converted(const struct way *way, uint32_t condition,
					  const struct reading *rival, struct arms arms)
{
	uint32_t own_room[MOST_ARM_STATEMENTS], rival_room[MOST_ARM_STATEMENTS];
	struct statement_span own = statements_of(&way->best, arms.own, own_room);
	struct statement_span other = statements_of(rival, arms.rival, rival_room);
	bool is_true = way->best.steps.items[arms.own.low].statement ==
		       statement_of(way, condition)->successors.items[0];
	struct select select = {NO_NODE, DWFIND_BRANCH_NONE};
	bool is_sure = arms.own.low == 0 ||
		       way->runs->items[way->first_run + arms.own.low - 1].certainty == RUN_SURE;
	if (is_sure && is_straight(way, &way->best, arms.own) &&
	    is_straight(way, rival, arms.rival))
		TRY(find_select(way->reader->copy, &way->stretch, condition, is_true ? own : other,
				is_true ? other : own, &select));
	if (select.node == NO_NODE)
		return add_rival(way, rival, arms);
	enum dwfind_branch opposite = branch_opposite(select.when_true);
	for (size_t i = arms.own.low; i < arms.own.high; i++) {
		struct run *run = &way->runs->items[way->first_run + i];
		*run = (struct run){run->statement, select.node, NULL, run->certainty,
				    is_true ? select.when_true : opposite};
	}
	VECTOR_FOREACH(statement, &other)
		TRY(VECTOR_PUSH(way->runs, (struct run){*statement, select.node, NULL, RUN_SURE,
							is_true ? opposite : select.when_true}));
	return NULL;
}

void doubt_arm(const struct statement_graph *graph, struct run *runs, size_t count)
{
	for (struct run *run = runs; run < runs + count; run++) {
		doubt_run(run);
		if (graph->statements.items[run->statement].kind != STATEMENT_PLAIN)
			break;
	}
}

/* Tries the other outcomes of the condition that comes before step `next`. */
static struct dwfind_error *question_outcome(const struct way *way, size_t next)
{
	const struct step *step = &way->best.steps.items[next];
	uint32_t condition = next ? step[-1].statement : way->terms.start;
	if (statement_of(way, condition)->successors.count < 2)
		return NULL;
	if (has_sign(way->reader->copy, condition, SIGN_JOINED) &&
	    step->statement == statement_of(way, condition)->successors.items[0])
		doubt_arm(way->reader->copy->source, &way->runs->items[way->first_run + next],
			  way->best.steps.count - next);
	bool is_converted;
	TRY(is_if_converted(way->reader->copy, &way->stretch, condition, next > 0, &is_converted));
	struct reading_terms terms = way->terms;
	if (next == 0 && is_converted)
		terms.ban_count = 0;
	terms.bans[terms.ban_count++] = (struct edge){
		condition,
		step->sign == SIGN_ENTRY && step->is_seen ? FUNCTION_END : step->statement};
	AUTO_READING struct reading rival = {0};
	TRY(read_path(way->reader, &way->stretch, &terms, &rival));
	size_t start = next ? step_index(&rival, 0, condition) + 1 : 0;
	/* One that has not yet left the condition leaves the choice to a later stretch. */
	if (start >= rival.steps.count || rival.steps.items[start].is_leap)
		return NULL;
	struct arms arms = arms_after(&way->best, next, &rival, start);
	if (is_converted && rival.ignored_calls <= way->best.ignored_calls)
		return add_converted(way, condition, &rival, arms);
	return rival.cost <= way->best.cost + RIVAL_MARGIN ? add_rival(way, &rival, arms) : NULL;
}

/* `before` is that of the step before. A leap into shared code casts doubt on all that follows. */
static enum certainty certainty_of(const struct way *way, const struct step *step,
				   enum certainty before)
{
	if (step->is_seen && step->sign == SIGN_ENTRY)
		return RUN_SURE;
	/* It was read from the row of a twin, though nothing shows that their code is one. */
	if (step->is_seen && step->sign == SIGN_STATEMENT_ROW && !step->row && !step->is_shared)
		return RUN_LIKELY;
	if (!step->is_leap)
		return before == RUN_LIKELY ? RUN_LIKELY : RUN_SURE;
	if (way->terms.start == NO_STATEMENT && step == way->best.steps.items)
		return step->sign == SIGN_STATEMENT_ROW ? RUN_SURE : RUN_RESUMED;
	return step->sign == SIGN_STATEMENT_ROW && !step->is_shared ? RUN_SURE : RUN_LIKELY;
}

static struct dwfind_error *question_successors(const struct way *way, uint32_t from)
{
	VECTOR_FOREACH(next, &statement_of(way, from)->successors)
		if (*next != NO_STATEMENT &&
		    !has_sign(way->reader->copy, *next, SIGN_STATEMENT_ROW))
			TRY(add_run(way, &(struct step){.statement = *next}, RUN_POSSIBLE));
	return NULL;
}

/* Where only one `return` can follow, a leap to the end has passed it, whatever rows it has. */
static struct dwfind_error *question_sole_return(const struct way *way, uint32_t from)
{
	AUTO_FREE bool *is_met = calloc(way->reader->copy->source->statements.count, sizeof(bool));
	TRY_ALLOC(is_met);
	AUTO_VECTOR node_list met = {0};
	TRY(VECTOR_PUSH(&met, from));
	uint32_t last = NO_STATEMENT;
	for (size_t i = 0; i < met.count; i++) {
		uint32_t at = met.items[i];
		VECTOR_FOREACH(next, &statement_of(way, at)->successors) {
			if (*next == FUNCTION_END && last != NO_STATEMENT && last != at)
				return NULL;
			last = *next == FUNCTION_END ? at : last;
			if (*next == NO_STATEMENT || is_met[*next])
				continue;
			is_met[*next] = true;
			TRY(VECTOR_PUSH(&met, *next));
		}
	}
	if (last == NO_STATEMENT || last == from)
		return NULL;
	return add_run(way, &(struct step){.statement = last}, RUN_POSSIBLE);
}

/* A leap may have passed over the jump that follows the statement that it starts from. */
static struct dwfind_error *question_leap(const struct way *way, size_t index)
{
	const struct step *step = &way->best.steps.items[index];
	uint32_t from = index ? step[-1].statement : way->terms.start;
	if (from == NO_STATEMENT || from == FUNCTION_END || step->sign == SIGN_HANDOVER)
		return NULL;
	if (step->statement == FUNCTION_END && !statement_of(way, from)->is_macro)
		TRY(question_sole_return(way, from));
	return question_successors(way, from);
}

/* A branch that goes back within one `if` is that of the loop around it, with the wrong line. */
static struct dwfind_error *question_round(const struct way *way, uint32_t fork)
{
	const struct labelled_copy *copy = way->reader->copy;
	if (fork == NO_NODE || way->best.steps.count || way->best.end == NO_STATEMENT ||
	    !way->stretch.nodes.count || statement_of(way, way->best.end)->kind != STATEMENT_IF ||
	    copy->nodes[fork].is_callees ||
	    !flow_closes_loop(&copy->code->flow, fork, way->stretch.nodes.items[0]))
		return NULL;
	TRY(add_run(way, &(struct step){.statement = way->best.end}, RUN_POSSIBLE));
	return question_successors(way, way->best.end);
}

/* Where two copies share their end, the sites of the one that owns it count the runs of both. */
static void question_end(const struct way *way, size_t index)
{
	const struct step *steps = way->best.steps.items;
	if (steps[index].statement != FUNCTION_END || !steps[index].is_shared ||
	    (steps[index].sign != SIGN_CALL && steps[index].sign != SIGN_BRANCH) ||
	    !stretch_joins_other_copy(way->reader->copy, &way->stretch, steps[index].at))
		return;
	while (index-- > 0 && !steps[index].is_seen)
		way->runs->items[way->first_run + index].certainty = RUN_POSSIBLE;
}

struct dwfind_error *way_add_runs(struct way *way, uint32_t fork, const struct reading *doubted)
{
	way->first_run = (uint32_t)way->runs->count;
	enum certainty certainty = RUN_SURE;
	VECTOR_FOREACH(step, &way->best.steps)
		TRY(add_run(way, step, certainty = certainty_of(way, step, certainty)));
	for (size_t i = 0; i < way->best.steps.count; i++)
		TRY((way->best.steps.items[i].is_leap ? question_leap : question_outcome)(way, i));
	for (size_t i = 0; i < way->best.steps.count; i++)
		question_end(way, i);
	TRY(question_round(way, fork));
	if (doubted)
		TRY(add_rival(way, doubted, arms_after(&way->best, 0, doubted, 0)));
	return NULL;
}
