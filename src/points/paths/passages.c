#include "points/paths/passages.h"

#include "points/paths/outcomes.h"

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

static void way_release(struct way *way)
{
	stretch_release(&way->stretch);
	reading_release(&way->best);
}

static struct dwfind_error *way_open(struct walk *walk, uint32_t first, uint32_t statement,
				     struct way *way)
{
	way->reader = &walk->reader;
	way->runs = &walk->passages->runs;
	way->terms = (struct reading_terms){
		.start = statement, .prospect = look_ahead, .prospect_data = walk};
	return stretch_read(walk->copy, first, &way->stretch);
}

static struct dwfind_error *add_passage(struct walk *walk, uint32_t from, struct way *way,
					const struct reading *doubted)
{
	struct passages *passages = walk->passages;
	uint32_t fork = from == NO_INDEX ? NO_NODE : passages->visits.items[from].fork;
	TRY(way_add_runs(way, fork, doubted));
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
