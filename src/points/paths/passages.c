#include "points/paths/passages.h"

#include "points/paths/outcomes.h"
#include "points/paths/reading.h"

enum {
	/* Beyond this, the walk forgets which statement it is in. */
	MOST_VISITS_OF_A_FORK = 16,
	/* The two ways out of a condition's branch seldom have the same outcome. */
	SAME_OUTCOME_COST = 5,
	/* For an outcome that goes against what the condition's operator says of the branch. */
	WRONG_SENSE_COST = 2,
};

struct walk {
	const struct labelled_copy *copy;
	struct passages *passages;
	struct path_reader reader;
	uint32_t *latest_visits; /* By node; 0 for none, else one more than the index. */
	struct map prospects;
	struct arena arena;
	struct stretch ahead;
};

static void walk_release(struct walk *walk)
{
	path_reader_release(&walk->reader);
	free(walk->latest_visits);
	map_release(&walk->prospects);
	arena_release(&walk->arena);
	stretch_release(&walk->ahead);
}

static const struct statement *statement_of(const struct walk *walk, uint32_t statement)
{
	return &walk->copy->source->statements.items[statement];
}

/* The first node of each way out of a fork. A conditional tail call has one more, with none. */
static size_t way_count(const struct walk *walk, uint32_t fork)
{
	const struct flow_graph *flow = &walk->copy->code->flow;
	const struct flow_node *node = &flow->nodes.items[fork];
	return neighbours(&flow->successors, fork).count +
	       (node->flow == FLOW_BRANCH && flow_returns_at(node));
}

static uint32_t way_start(const struct walk *walk, uint32_t fork, size_t way)
{
	struct node_span next = neighbours(&walk->copy->code->flow.successors, fork);
	return way < next.count ? next.items[way] : NO_NODE;
}

static struct dwfind_error *look_ahead(void *data, uint32_t fork, uint32_t statement,
				       unsigned *cost)
{
	struct walk *walk = data;
	uint64_t key = (uint64_t)fork << 32 | statement;
	unsigned *known = map_get(&walk->prospects, key);
	if (!known) {
		TRY_ALLOC(known = ARENA_NEW(&walk->arena, unsigned, 1));
		/* Not to know where one is must not be the cheapest. */
		*known = statement == NO_STATEMENT ? 2 * LEAP_COST : 0;
		for (size_t way = 0; way < 2 && way < way_count(walk, fork); way++) {
			unsigned one = 0;
			TRY(stretch_read(walk->copy, way_start(walk, fork, way), &walk->ahead));
			TRY(path_cost(&walk->reader, &walk->ahead, statement, &one));
			*known += one;
		}
		TRY(map_put(&walk->prospects, key, known));
	}
	*cost = *known;
	return NULL;
}

static struct dwfind_error *find_visit(struct walk *walk, uint32_t fork, uint32_t statement,
				       uint32_t *index)
{
	struct visit *all = walk->passages->visits.items;
	uint32_t latest = walk->latest_visits[fork] - 1;
	size_t count = 0;
	for (*index = latest; *index != NO_INDEX; *index = all[*index].earlier, count++)
		if (all[*index].statement == statement)
			return NULL;
	if (count >= MOST_VISITS_OF_A_FORK && statement != NO_STATEMENT)
		return find_visit(walk, fork, NO_STATEMENT, index);
	if (latest != NO_INDEX)
		all[latest].is_shared = true;
	*index = (uint32_t)walk->passages->visits.count;
	walk->latest_visits[fork] = *index + 1;
	return VECTOR_PUSH(&walk->passages->visits,
			   (struct visit){fork, statement, latest, latest != NO_INDEX, 0, 0});
}

/* One way out of a visit, while it is being read. */
struct way {
	struct stretch stretch;
	struct reading_terms terms;
	struct reading best;
	uint32_t first_run; /* Those of `best` come first, one for each step. */
};

static void way_release(struct way *way)
{
	stretch_release(&way->stretch);
	reading_release(&way->best);
}

static struct dwfind_error *way_open(struct walk *walk, uint32_t first, uint32_t statement,
				     struct way *way)
{
	way->terms = (struct reading_terms){
		.start = statement, .prospect = look_ahead, .prospect_data = walk};
	return stretch_read(walk->copy, first, &way->stretch);
}

static struct dwfind_error *add_run(struct walk *walk, const struct way *way,
				    const struct step *step, enum certainty certainty)
{
	const node_list *nodes = &way->stretch.nodes;
	uint32_t node =
		nodes->count ? nodes->items[step->at < nodes->count ? step->at : nodes->count - 1]
			     : NO_NODE;
	return VECTOR_PUSH(&walk->passages->runs, (struct run){step->statement, node, step->row,
							       certainty, DWFIND_BRANCH_NONE});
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

static struct dwfind_error *add_rival(struct walk *walk, const struct way *way,
				      const struct reading *rival, struct arms arms)
{
	for (size_t i = arms.own.low; i < arms.own.high; i++) {
		struct run *run = &walk->passages->runs.items[way->first_run + i];
		if (run->certainty == RUN_SURE && !run->select)
			run->certainty =
				way->best.steps.items[i].is_seen ? RUN_LIKELY : RUN_POSSIBLE;
	}
	for (size_t i = arms.rival.low; i < arms.rival.high; i++)
		TRY(add_run(walk, way, &rival->steps.items[i], RUN_POSSIBLE));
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

static bool is_straight(const struct walk *walk, const struct reading *reading, struct range steps)
{
	for (size_t i = steps.low; i < steps.high; i++)
		if (is_condition(statement_of(walk, reading->steps.items[i].statement)))
			return false;
	return steps.high - steps.low <= MOST_ARM_STATEMENTS;
}

/* An `if` with no branch: both its arms are computed, and a conditional move may choose. */
static struct dwfind_error *add_converted(struct walk *walk, const struct way *way,
					  uint32_t condition, const struct reading *rival,
					  struct arms arms)
{
	uint32_t own_room[MOST_ARM_STATEMENTS], rival_room[MOST_ARM_STATEMENTS];
	struct statement_span own = statements_of(&way->best, arms.own, own_room);
	struct statement_span other = statements_of(rival, arms.rival, rival_room);
	bool is_true = way->best.steps.items[arms.own.low].statement ==
		       statement_of(walk, condition)->successors.items[0];
	struct select select = {NO_NODE, DWFIND_BRANCH_NONE};
	bool is_sure =
		arms.own.low == 0 ||
		walk->passages->runs.items[way->first_run + arms.own.low - 1].certainty == RUN_SURE;
	if (is_sure && is_straight(walk, &way->best, arms.own) &&
	    is_straight(walk, rival, arms.rival))
		TRY(find_select(walk->copy, &way->stretch, condition, is_true ? own : other,
				is_true ? other : own, &select));
	if (select.node == NO_NODE)
		return add_rival(walk, way, rival, arms);
	enum dwfind_branch opposite = branch_opposite(select.when_true);
	for (size_t i = arms.own.low; i < arms.own.high; i++) {
		struct run *run = &walk->passages->runs.items[way->first_run + i];
		*run = (struct run){run->statement, select.node, NULL, run->certainty,
				    is_true ? select.when_true : opposite};
	}
	VECTOR_FOREACH(statement, &other)
		TRY(VECTOR_PUSH(&walk->passages->runs,
				(struct run){*statement, select.node, NULL, RUN_SURE,
					     is_true ? opposite : select.when_true}));
	return NULL;
}

static void doubt_arm(struct walk *walk, const struct way *way, size_t first)
{
	for (size_t i = first; i < way->best.steps.count; i++) {
		struct run *run = &walk->passages->runs.items[way->first_run + i];
		run->certainty = run->certainty == RUN_SURE ? RUN_LIKELY : run->certainty;
		if (statement_of(walk, run->statement)->kind != STATEMENT_PLAIN)
			break;
	}
}

/* Tries the other outcomes of the condition that comes before step `next`. */
static struct dwfind_error *question_outcome(struct walk *walk, const struct way *way, size_t next)
{
	const struct step *step = &way->best.steps.items[next];
	uint32_t condition = next ? step[-1].statement : way->terms.start;
	if (statement_of(walk, condition)->successors.count < 2)
		return NULL;
	if (has_sign(walk->copy, condition, SIGN_JOINED) &&
	    step->statement == statement_of(walk, condition)->successors.items[0])
		doubt_arm(walk, way, next);
	bool is_converted;
	TRY(is_if_converted(walk->copy, &way->stretch, condition, next > 0, &is_converted));
	struct reading_terms terms = way->terms;
	if (next == 0 && is_converted)
		terms.ban_count = 0;
	terms.bans[terms.ban_count++] = (struct edge){
		condition,
		step->sign == SIGN_ENTRY && step->is_seen ? FUNCTION_END : step->statement};
	AUTO_READING struct reading rival = {0};
	TRY(read_path(&walk->reader, &way->stretch, &terms, &rival));
	size_t start = next ? step_index(&rival, 0, condition) + 1 : 0;
	/* One that has not yet left the condition leaves the choice to a later stretch. */
	if (start >= rival.steps.count || rival.steps.items[start].is_leap)
		return NULL;
	struct arms arms = arms_after(&way->best, next, &rival, start);
	if (is_converted && rival.ignored_calls <= way->best.ignored_calls)
		return add_converted(walk, way, condition, &rival, arms);
	return rival.cost <= way->best.cost + RIVAL_MARGIN ? add_rival(walk, way, &rival, arms)
							   : NULL;
}

/* `before` is that of the step before. A leap into shared code casts doubt on all that follows. */
static enum certainty certainty_of(const struct way *way, const struct step *step,
				   enum certainty before)
{
	if (step->is_seen && step->sign == SIGN_ENTRY)
		return RUN_SURE;
	if (!step->is_leap)
		return before == RUN_LIKELY ? RUN_LIKELY : RUN_SURE;
	if (way->terms.start == NO_STATEMENT && step == way->best.steps.items)
		return step->sign == SIGN_MARKER ? RUN_SURE : RUN_RESUMED;
	return step->sign == SIGN_MARKER && !step->is_shared ? RUN_SURE : RUN_LIKELY;
}

static struct dwfind_error *question_successors(struct walk *walk, const struct way *way,
						uint32_t from)
{
	VECTOR_FOREACH(next, &statement_of(walk, from)->successors)
		if (*next != NO_STATEMENT && !has_sign(walk->copy, *next, SIGN_MARKER))
			TRY(add_run(walk, way, &(struct step){.statement = *next}, RUN_POSSIBLE));
	return NULL;
}

/* A leap may have passed over the jump that follows the statement that it starts from. */
static struct dwfind_error *question_leap(struct walk *walk, const struct way *way, size_t index)
{
	const struct step *step = &way->best.steps.items[index];
	uint32_t from = index ? step[-1].statement : way->terms.start;
	if (from == NO_STATEMENT || from == FUNCTION_END || step->sign == SIGN_HANDOVER)
		return NULL;
	return question_successors(walk, way, from);
}

/* A branch that goes back within one `if` is that of the loop around it, with the wrong line. */
static struct dwfind_error *question_round(struct walk *walk, uint32_t from, const struct way *way)
{
	const struct labelled_copy *copy = walk->copy;
	uint32_t fork = from == NO_INDEX ? NO_NODE : walk->passages->visits.items[from].fork;
	if (fork == NO_NODE || way->best.steps.count || way->best.end == NO_STATEMENT ||
	    !way->stretch.nodes.count || statement_of(walk, way->best.end)->kind != STATEMENT_IF ||
	    copy->nodes[fork].is_callees ||
	    !flow_closes_loop(&copy->code->flow, fork, way->stretch.nodes.items[0]))
		return NULL;
	TRY(add_run(walk, way, &(struct step){.statement = way->best.end}, RUN_POSSIBLE));
	return question_successors(walk, way, way->best.end);
}

/* `doubted` is another reading of the way that is as likely, or NULL. */
static struct dwfind_error *add_passage(struct walk *walk, uint32_t from, struct way *way,
					const struct reading *doubted)
{
	struct passages *passages = walk->passages;
	way->first_run = (uint32_t)passages->runs.count;
	enum certainty certainty = RUN_SURE;
	VECTOR_FOREACH(step, &way->best.steps)
		TRY(add_run(walk, way, step, certainty = certainty_of(way, step, certainty)));
	for (size_t i = 0; i < way->best.steps.count; i++)
		TRY((way->best.steps.items[i].is_leap ? question_leap : question_outcome)(walk, way,
											  i));
	TRY(question_round(walk, from, way));
	if (doubted)
		TRY(add_rival(walk, way, doubted, arms_after(&way->best, 0, doubted, 0)));
	struct passage passage = {from,
				  NO_INDEX,
				  way->stretch.nodes.count ? way->stretch.nodes.items[0] : NO_NODE,
				  way->first_run,
				  (uint32_t)passages->runs.count - way->first_run,
				  (uint32_t)way->best.steps.count};
	if (way->stretch.fork != NO_NODE)
		TRY(find_visit(walk, way->stretch.fork, way->best.end, &passage.to));
	return VECTOR_PUSH(&passages->all, passage);
}

static struct dwfind_error *follow(struct walk *walk, uint32_t from, uint32_t first,
				   uint32_t statement)
{
	/* Most of a host lies outside the copy that is inlined into it. */
	if (statement == FUNCTION_END && !stretch_meets_copy(walk->copy, first)) {
		struct passage passage = {.from = from, .to = NO_INDEX, .first = first};
		uint32_t last = first == NO_NODE ? NO_NODE : walk->copy->nodes[first].last;
		if (last != NO_NODE && walk->copy->nodes[last].is_fork)
			TRY(find_visit(walk, last, statement, &passage.to));
		return VECTOR_PUSH(&walk->passages->all, passage);
	}
	CLEANUP(way_release) struct way way = {0};
	TRY(way_open(walk, first, statement, &way));
	TRY(read_path(&walk->reader, &way.stretch, &way.terms, &way.best));
	return add_passage(walk, from, &way, NULL);
}

/* The two ways out of a condition's branch, each read with each outcome. */
struct choice {
	struct way ways[2];
	struct reading readings[2][2];
};

static void choice_release(struct choice *choice)
{
	for (size_t i = 0; i < 4; i++)
		reading_release(&choice->readings[i / 2][i % 2]);
	stretch_release(&choice->ways[0].stretch);
	stretch_release(&choice->ways[1].stretch);
}

static struct edge other_outcome(const struct walk *walk, uint32_t condition, size_t outcome)
{
	return (struct edge){condition, statement_of(walk, condition)->successors.items[!outcome]};
}

static bool leaves_condition(const struct reading *reading)
{
	return reading->steps.count > 0 && !reading->steps.items[0].is_leap;
}

/* Bit N of `outcomes` is that of way N: 0 for true. */
static unsigned joint_cost(const struct choice *choice, unsigned outcomes, int true_way)
{
	const struct reading *first = &choice->readings[0][outcomes & 1];
	const struct reading *second = &choice->readings[1][outcomes >> 1];
	unsigned cost = first->cost + second->cost;
	if (!leaves_condition(first) || !leaves_condition(second))
		return cost;
	if ((outcomes & 1) == outcomes >> 1)
		return cost + SAME_OUTCOME_COST;
	return cost + (true_way >= 0 && outcomes >> true_way & 1 ? WRONG_SENSE_COST : 0);
}

static struct dwfind_error *follow_choice(struct walk *walk, uint32_t index, struct visit visit)
{
	CLEANUP(choice_release) struct choice choice = {0};
	for (size_t i = 0; i < 2; i++) {
		struct way *way = &choice.ways[i];
		TRY(way_open(walk, way_start(walk, visit.fork, i), visit.statement, way));
		way->terms.ban_count = 1;
		for (size_t outcome = 0; outcome < 2; outcome++) {
			way->terms.bans[0] = other_outcome(walk, visit.statement, outcome);
			TRY(read_path(&walk->reader, &way->stretch, &way->terms,
				      &choice.readings[i][outcome]));
		}
	}
	enum dwfind_branch when_true;
	TRY(sense_of_test(walk->copy, visit.statement, visit.fork, &when_true));
	bool is_first_taken = way_start(walk, visit.fork, 0) != visit.fork + 1;
	int true_way = !when_true ? -1 : (when_true == DWFIND_BRANCH_TAKEN) != is_first_taken;
	unsigned best = 0;
	for (unsigned outcomes = 1; outcomes < 4; outcomes++)
		if (joint_cost(&choice, outcomes, true_way) < joint_cost(&choice, best, true_way))
			best = outcomes;
	for (size_t i = 0; i < 2; i++) {
		struct way *way = &choice.ways[i];
		size_t outcome = best >> i & 1;
		const struct reading *doubted = NULL;
		for (unsigned outcomes = 0; outcomes < 4; outcomes++)
			if ((outcomes >> i & 1) != outcome &&
			    leaves_condition(&choice.readings[i][!outcome]) &&
			    leaves_condition(&choice.readings[i][outcome]) &&
			    joint_cost(&choice, outcomes, true_way) <=
				    joint_cost(&choice, best, true_way) + RIVAL_MARGIN)
				doubted = &choice.readings[i][!outcome];
		way->terms.bans[0] = other_outcome(walk, visit.statement, outcome);
		way->best = choice.readings[i][outcome];
		TRY(add_passage(walk, index, way, doubted));
	}
	return NULL;
}

static struct dwfind_error *leave_visit(struct walk *walk, uint32_t index)
{
	struct visit visit = walk->passages->visits.items[index];
	size_t count = way_count(walk, visit.fork);
	walk->passages->visits.items[index].first_passage = (uint32_t)walk->passages->all.count;
	walk->passages->visits.items[index].passage_count = (uint32_t)count;
	if (count == 2 && visit.statement != NO_STATEMENT) {
		const struct statement *statement = statement_of(walk, visit.statement);
		if (statement->successors.count == 2 &&
		    statement->successors.items[0] != statement->successors.items[1])
			return follow_choice(walk, index, visit);
	}
	for (size_t way = 0; way < count; way++)
		TRY(follow(walk, index, way_start(walk, visit.fork, way), visit.statement));
	return NULL;
}

static uint32_t statement_at_start(const struct labelled_copy *copy, uint32_t node)
{
	const struct function_die *own = copy->instance->die;
	if (node == copy->code->flow.entry && own->is_inlined)
		return FUNCTION_END;
	if (node == copy->code->flow.entry && copy->instance->kind == INSTANCE_COPY)
		return FUNCTION_START;
	bool is_inside =
		function_holds(copy->host->tree, own, copy->code->flow.nodes.items[node].address);
	return is_inside && !copy->nodes[node].entry ? NO_STATEMENT : FUNCTION_END;
}

struct dwfind_error *passages_find(const struct labelled_copy *copy, struct passages *passages)
{
	const struct flow_graph *flow = &copy->code->flow;
	CLEANUP(walk_release) struct walk walk = {copy, passages, .reader.copy = copy};
	TRY_ALLOC(walk.latest_visits = calloc(flow->nodes.count, sizeof(*walk.latest_visits)));
	for (uint32_t node = 0; node < flow->nodes.count; node++)
		if (node == flow->entry || flow->nodes.items[node].is_orphan)
			TRY(follow(&walk, NO_INDEX, node, statement_at_start(copy, node)));
	for (uint32_t visit = 0; visit < passages->visits.count; visit++)
		TRY(leave_visit(&walk, visit));
	return NULL;
}

void passages_release(struct passages *passages)
{
	vector_release(&passages->visits);
	vector_release(&passages->all);
	vector_release(&passages->runs);
}
