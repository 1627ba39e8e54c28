#include "points/paths/reading.h"

#include <limits.h>

enum {
	/* For a way into an inlined copy that passes none of its entries. */
	SIDE_ENTRANCE_COST = 8,
	HIDDEN_RETURN_COST = 1,
	SKIPPED_BRANCH_COST = 5,
	/* For taking a sighting as that of a like statement, whose code was merged with it. */
	LIKELY_TWIN_COST = 1,
	UNLIKELY_TWIN_COST = 4,
	/* A sighting is believed as its own statement's, or as that of a twin or two. */
	BELIEFS_A_SIGHTING = 3,
	/* Longer runs of sightings are never all passed over, which keeps the search linear. */
	MOST_IGNORED_WEIGHT = 64,
};

/* A call is never dropped, while a branch may be, on a path where its outcome is known. */
static unsigned unseen_cost(const struct labelled_copy *copy, uint32_t statement)
{
	bool is_split_off = copy->hands_over && !copy->signs[statement] &&
			    copy->source->statements.items[statement].has_call;
	if (is_split_off || has_sign(copy, statement, SIGN_CALL))
		return 10;
	if (has_sign(copy, statement, SIGN_BRANCH))
		return SKIPPED_BRANCH_COST;
	if (has_sign(copy, statement, SIGN_STATEMENT_ROW))
		return 3;
	return has_sign(copy, statement, SIGN_INSTRUCTION) ? 2 : 0;
}

static bool awaits_branch(const struct labelled_copy *copy, uint32_t statement)
{
	return is_condition(&copy->source->statements.items[statement]) &&
	       has_sign(copy, statement, SIGN_BRANCH);
}

/* An unrolled loop may come round to the test that a stretch starts in, and leave it otherwise. */
static bool is_banned(const struct path_reader *reader, const struct reading_terms *terms,
		      uint32_t from, uint32_t to)
{
	if (from == terms->start && reader->reached[from].previous != NO_STATEMENT)
		return false;
	for (size_t i = 0; i < terms->ban_count; i++)
		if (terms->bans[i].from == from && terms->bans[i].to == to)
			return true;
	return false;
}

static struct twin *twin_of(const struct path_reader *reader, uint32_t statement, bool by_action)
{
	const struct statement *own = &reader->copy->source->statements.items[statement];
	return &reader->twins[by_action ? 2 * own->same_action + 1 : 2 * own->same_text];
}

static void reach(struct path_reader *reader, uint32_t statement, uint32_t previous, unsigned cost)
{
	reader->reached[statement] = (struct reach){reader->search, previous, cost};
	for (int by_action = 0; by_action < 2; by_action++)
		if (twin_of(reader, statement, by_action)->search != reader->search)
			*twin_of(reader, statement, by_action) =
				(struct twin){reader->search, statement};
}

static struct dwfind_error *leave(struct path_reader *reader, const struct reading_terms *terms,
				  uint32_t from, unsigned cost)
{
	VECTOR_FOREACH(to, &reader->copy->source->statements.items[from].successors) {
		if (*to == NO_STATEMENT || reader->reached[*to].search == reader->search ||
		    is_banned(reader, terms, from, *to))
			continue;
		reach(reader, *to, from, cost);
		unsigned onward = cost + unseen_cost(reader->copy, *to);
		if (onward < LEAP_COST)
			TRY(VECTOR_PUSH(&reader->queues[onward], *to));
	}
	return NULL;
}

/* Finds the cheapest way to each statement that is nearer than a leap, in the order of cost. */
static struct dwfind_error *search_from(struct path_reader *reader,
					const struct reading_terms *terms, uint32_t start)
{
	size_t count = reader->copy->source->statements.count;
	TRY_ALLOC(reader->reached = reader->reached ?: calloc(count, sizeof(*reader->reached)));
	TRY_ALLOC(reader->twins = reader->twins ?: calloc(2 * count, sizeof(*reader->twins)));
	reader->search++;
	if (start == NO_STATEMENT)
		return NULL;
	reach(reader, start, NO_STATEMENT, 0);
	TRY(leave(reader, terms, start, 0));
	for (unsigned cost = 0; cost < LEAP_COST; cost++) {
		node_list *queue = &reader->queues[cost];
		for (size_t i = 0; i < queue->count; i++)
			TRY(leave(reader, terms, queue->items[i], cost));
		queue->count = 0;
	}
	return NULL;
}

/* An inlined copy is entered only after it has been left. */
static uint32_t goal_of(const struct sighting *sighting)
{
	return sighting->sign == SIGN_ENTRY ? FUNCTION_END : sighting->statement;
}

/* A macro from a header that has a branch may well return. */
static unsigned leap_cost(const struct labelled_copy *copy, uint32_t from,
			  const struct sighting *sighting)
{
	if (from == NO_STATEMENT || sighting->sign == SIGN_HANDOVER)
		return 0;
	if (from == FUNCTION_END && copy->instance->die->is_inlined)
		return SIDE_ENTRANCE_COST;
	bool may_return =
		copy->source->statements.items[from].is_macro && has_sign(copy, from, SIGN_BRANCH);
	return may_return && goal_of(sighting) == FUNCTION_END ? HIDDEN_RETURN_COST : LEAP_COST;
}

/* `from` is the start of the latest search, here and below. */
static bool has_way_to(const struct path_reader *reader, uint32_t from,
		       const struct sighting *sighting)
{
	const struct reach *goal = &reader->reached[goal_of(sighting)];
	return sighting->sign != SIGN_HANDOVER && goal->search == reader->search &&
	       goal->cost <= leap_cost(reader->copy, from, sighting);
}

static unsigned cost_to(const struct path_reader *reader, uint32_t from,
			const struct sighting *sighting)
{
	return has_way_to(reader, from, sighting) ? reader->reached[goal_of(sighting)].cost
						  : leap_cost(reader->copy, from, sighting);
}

/* That a sighting is true. The first belief is in the statement that the stretch starts in. */
struct belief {
	uint32_t statement;
	uint32_t previous;
	unsigned cost;	 /* Of the cheapest reading that ends with it; UINT_MAX for none. */
	unsigned weight; /* Of the sightings up to and with its own. */
};

struct beliefs {
	struct belief *items;
	size_t count;
};

static void beliefs_release(struct beliefs *beliefs)
{
	free(beliefs->items);
}

/* How many sightings there are up to and with that of a belief. */
static uint32_t seen_by(uint32_t belief)
{
	return (belief + BELIEFS_A_SIGHTING - 1) / BELIEFS_A_SIGHTING;
}

/* Of readings that cost the same, the first is kept: it believes less, and so leaps less. */
static void offer(struct belief *slots, uint32_t statement, uint32_t previous, unsigned cost)
{
	struct belief *slot = slots[1].cost >= slots[2].cost ? &slots[1] : &slots[2];
	for (int i = BELIEFS_A_SIGHTING; i-- > 0;)
		slot = slots[i].statement == statement ? &slots[i] : slot;
	if (cost < slot->cost)
		*slot = (struct belief){statement, previous, cost, slot->weight};
}

/* Whether the code that ran for a statement bears the lines of another. */
static bool is_merged_away(const struct labelled_copy *copy, uint32_t statement)
{
	if (statement == NO_STATEMENT || statement <= FUNCTION_END)
		return false;
	return is_condition(&copy->source->statements.items[statement])
		       ? !has_sign(copy, statement, SIGN_BRANCH)
		       : !copy->signs[statement];
}

/* Code after a fork in shared code is shared too, though no join shows it. */
static void offer_twins(const struct path_reader *reader, const struct sighting *sighting,
			struct belief *slots, const struct belief *all, uint32_t previous,
			unsigned cost)
{
	const struct labelled_copy *copy = reader->copy;
	for (int by_action = 0; by_action < 2 && sighting->statement > FUNCTION_END; by_action++) {
		const struct twin *twin = twin_of(reader, sighting->statement, by_action);
		if (twin->search != reader->search || twin->statement == sighting->statement)
			continue;
		bool is_likely = sighting->is_shared ||
				 (!copy->signs[twin->statement] &&
				  (!by_action || is_merged_away(copy, all[previous].statement)));
		offer(slots, twin->statement, previous,
		      cost + reader->reached[twin->statement].cost +
			      (is_likely ? LIKELY_TWIN_COST : UNLIKELY_TWIN_COST));
	}
}

static struct dwfind_error *weigh_beliefs(struct path_reader *reader, const struct stretch *stretch,
					  const struct reading_terms *terms,
					  struct beliefs *beliefs)
{
	struct belief *all = beliefs->items =
		malloc((stretch->sightings.count * BELIEFS_A_SIGHTING + 1) * sizeof(*all));
	TRY_ALLOC(all);
	all[beliefs->count++] = (struct belief){terms->start, 0, 0, 0};
	VECTOR_FOREACH(sighting, &stretch->sightings) {
		unsigned weight = all[beliefs->count - 1].weight + sighting->weight;
		for (int i = 0; i < BELIEFS_A_SIGHTING; i++)
			all[beliefs->count++] =
				(struct belief){sighting->statement, 0, UINT_MAX, weight};
	}
	for (uint32_t from = 0, searched = 0; seen_by(from) < stretch->sightings.count; from++) {
		if (all[from].cost == UINT_MAX)
			continue;
		if (from == 0 || all[from].statement != all[searched].statement)
			TRY(search_from(reader, terms, all[searched = from].statement));
		for (uint32_t to = seen_by(from); to < stretch->sightings.count; to++) {
			const struct sighting *sighting = &stretch->sightings.items[to];
			struct belief *slots = &all[(size_t)to * BELIEFS_A_SIGHTING + 1];
			unsigned ignored = slots[-1].weight - all[from].weight;
			if (ignored > MOST_IGNORED_WEIGHT)
				break;
			bool skips_branch = from > 0 &&
					    sighting->statement != all[from].statement &&
					    awaits_branch(reader->copy, all[from].statement);
			unsigned cost =
				all[from].cost + ignored + (skips_branch ? SKIPPED_BRANCH_COST : 0);
			offer(slots, sighting->statement, from,
			      cost + cost_to(reader, all[from].statement, sighting));
			offer_twins(reader, sighting, slots, all, from, cost);
		}
	}
	return NULL;
}

/* The last belief to hold, given what comes after the stretch. */
static struct dwfind_error *choose_last(const struct beliefs *beliefs, uint32_t fork,
					const struct reading_terms *terms, uint32_t *last,
					unsigned *least)
{
	unsigned whole = beliefs->items[beliefs->count - 1].weight;
	*least = UINT_MAX;
	for (uint32_t i = (uint32_t)beliefs->count; i-- > 0;) {
		const struct belief *belief = &beliefs->items[i];
		if (belief->cost == UINT_MAX)
			continue;
		unsigned cost = belief->cost + whole - belief->weight, ahead = 0;
		if (cost < *least && terms->prospect && fork != NO_NODE)
			TRY(terms->prospect(terms->prospect_data, fork, belief->statement, &ahead));
		if (cost + ahead < *least) {
			*least = cost + ahead;
			*last = i;
		}
	}
	return NULL;
}

/* Appends, from the last to the first, the steps that lead to a sighting. */
static struct dwfind_error *add_steps(struct path_reader *reader, const struct reading_terms *terms,
				      uint32_t from, uint32_t left_at,
				      const struct sighting *sighting, struct reading *reading)
{
	if (from == sighting->statement && sighting->sign != SIGN_ENTRY)
		return NULL;
	TRY(search_from(reader, terms, from));
	bool has_way = has_way_to(reader, from, sighting);
	TRY(VECTOR_PUSH(&reading->steps,
			(struct step){sighting->statement, sighting->first, sighting->row,
				      sighting->sign, true, !has_way, sighting->is_shared}));
	struct step unseen = {.at = left_at < sighting->first ? left_at : sighting->first};
	unseen.statement = has_way ? reader->reached[goal_of(sighting)].previous : NO_STATEMENT;
	for (; unseen.statement != NO_STATEMENT && unseen.statement != from;
	     unseen.statement = reader->reached[unseen.statement].previous)
		TRY(VECTOR_PUSH(&reading->steps, unseen));
	return NULL;
}

static unsigned calls_between(const struct stretch *stretch, size_t first, size_t end)
{
	unsigned count = 0;
	for (size_t i = first; i < end; i++)
		count += stretch->sightings.items[i].sign >= SIGN_CALL;
	return count;
}

struct dwfind_error *read_path(struct path_reader *reader, const struct stretch *stretch,
			       const struct reading_terms *terms, struct reading *reading)
{
	CLEANUP(beliefs_release) struct beliefs beliefs = {0};
	uint32_t at = 0;
	TRY(weigh_beliefs(reader, stretch, terms, &beliefs));
	TRY(choose_last(&beliefs, stretch->fork, terms, &at, &reading->cost));
	const struct sighting *sightings = stretch->sightings.items;
	reading->end = beliefs.items[at].statement;
	reading->steps.count = 0;
	reading->ignored_calls = calls_between(stretch, seen_by(at), stretch->sightings.count);
	for (; at > 0; at = beliefs.items[at].previous) {
		uint32_t previous = beliefs.items[at].previous;
		reading->ignored_calls +=
			calls_between(stretch, seen_by(previous), seen_by(at) - 1);
		struct sighting seen = sightings[seen_by(at) - 1];
		if (seen.statement != beliefs.items[at].statement) {
			seen.statement = beliefs.items[at].statement;
			seen.row = NULL;
		}
		TRY(add_steps(reader, terms, beliefs.items[previous].statement,
			      previous ? sightings[seen_by(previous) - 1].after : 0, &seen,
			      reading));
	}
	for (size_t low = 0, high = reading->steps.count; low + 1 < high; low++, high--) {
		struct step step = reading->steps.items[low];
		reading->steps.items[low] = reading->steps.items[high - 1];
		reading->steps.items[high - 1] = step;
	}
	return NULL;
}

struct dwfind_error *path_cost(struct path_reader *reader, const struct stretch *stretch,
			       uint32_t start, unsigned *cost)
{
	CLEANUP(beliefs_release) struct beliefs beliefs = {0};
	struct reading_terms terms = {.start = start};
	TRY(weigh_beliefs(reader, stretch, &terms, &beliefs));
	return choose_last(&beliefs, NO_NODE, &terms, &(uint32_t){0}, cost);
}

void reading_release(struct reading *reading)
{
	vector_release(&reading->steps);
}

void path_reader_release(struct path_reader *reader)
{
	free(reader->reached);
	free(reader->twins);
	for (size_t i = 0; i < COUNT_OF(reader->queues); i++)
		vector_release(&reader->queues[i]);
}
