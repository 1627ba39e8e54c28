#include "points/paths/placement.h"

struct mention {
	uint32_t passage;
	uint32_t order; /* Among its runs. */
	struct run run;
};

/* Stretches only ever join, so along one the number of passages never falls. */
struct traffic {
	uint32_t passages;
	uint32_t with_statement;
	uint32_t with_select; /* Those in which it runs only for one outcome of a conditional move.
			       */
	const struct mention *site; /* The last that is placed in the block, */
	uint32_t site_node;	    /* and where. */
};

typedef VECTOR(struct mention) mention_list;

static const char SHARED[] = "other lines share this code, so it fires for them too";
static const char UNSURE[] = "the line table does not show for sure that the line runs here";

static const struct passage *passage_of(const struct placer *placer, const struct mention *mention)
{
	return &placer->passages->all.items[mention->passage];
}

static struct traffic *traffic_at(const struct placer *placer, uint32_t node)
{
	return &placer->traffic[placer->copy->nodes[node].block_end];
}

static int by_statement(const void *left, const void *right)
{
	const struct mention *a = left;
	const struct mention *b = right;
	if (a->run.statement != b->run.statement)
		return ORDER(a->run.statement, b->run.statement);
	return a->passage != b->passage ? ORDER(a->passage, b->passage) : ORDER(a->order, b->order);
}

static struct dwfind_error *open_placer(struct placer *placer)
{
	const struct passages *passages = placer->passages;
	TRY_ALLOC(placer->traffic =
			  calloc(placer->copy->code->flow.nodes.count, sizeof(*placer->traffic)));
	for (uint32_t i = 0; i < passages->all.count; i++) {
		const struct passage *passage = &passages->all.items[i];
		FOREACH_BLOCK(block, placer->copy, passage->first)
			traffic_at(placer, block)->passages++;
		for (uint32_t run = 0; run < passage->run_count; run++)
			TRY(VECTOR_PUSH(
				&placer->mentions,
				(struct mention){i, run,
						 passages->runs.items[passage->first_run + run]}));
	}
	VECTOR_SORT(&placer->mentions, by_statement);
	return NULL;
}

static void count_traffic(struct placer *placer, const mention_list *mentions, int change)
{
	VECTOR_FOREACH(mention, mentions)
		FOREACH_BLOCK(block, placer->copy, passage_of(placer, mention)->first) {
			struct traffic *traffic = traffic_at(placer, block);
			if (mention->run.select)
				traffic->with_select += (uint32_t)change;
			else
				traffic->with_statement += (uint32_t)change;
			traffic->site = NULL;
		}
}

static bool is_own(const struct placer *placer, uint32_t node)
{
	return traffic_at(placer, node)->with_statement == traffic_at(placer, node)->passages;
}

/* The run's own node, or else the last before it that no other statement's passage shares. */
static uint32_t own_node(const struct placer *placer, const struct mention *mention)
{
	uint32_t own = NO_NODE;
	FOREACH_BLOCK(block, placer->copy, passage_of(placer, mention)->first) {
		if (!is_own(placer, block))
			break;
		own = placer->copy->nodes[block].block_end;
		if (block <= mention->run.node && mention->run.node <= own)
			return mention->run.node;
	}
	return own;
}

static uint32_t fork_of(const struct placer *placer, const struct mention *mention)
{
	uint32_t from = passage_of(placer, mention)->from;
	return from == NO_INDEX ? NO_NODE : placer->passages->visits.items[from].fork;
}

/* Whether the statement runs after each visit of the fork, on the way that the passage takes. */
static bool has_own_way(const struct placer *placer, const mention_list *mentions,
			const struct mention *mention)
{
	uint32_t fork = fork_of(placer, mention);
	if (fork == NO_NODE ||
	    placer->copy->code->flow.nodes.items[fork].condition <= CONDITION_UNKNOWN)
		return false;
	if (!placer->passages->visits.items[passage_of(placer, mention)->from].is_shared)
		return true;
	size_t visits = 0;
	VECTOR_FOREACH(visit, &placer->passages->visits)
		visits += visit->fork == fork;
	VECTOR_FOREACH(other, mentions)
		visits -= fork_of(placer, other) == fork &&
			  passage_of(placer, other)->first == passage_of(placer, mention)->first;
	return visits == 0;
}

static bool has_shared_run(struct placer *placer, const mention_list *mentions)
{
	bool has = false;
	count_traffic(placer, mentions, 1);
	VECTOR_FOREACH(mention, mentions)
		has |= !mention->run.select && own_node(placer, mention) == NO_NODE &&
		       !has_own_way(placer, mentions, mention);
	count_traffic(placer, mentions, -1);
	return has;
}

/*
 * Where merged code has branches of its own, the statement that follows it is seen only after them.
 * If it runs whichever way they go, it can be counted where the merged code is entered.
 */
static struct dwfind_error *move_above_shared_forks(const struct placer *placer,
						    mention_list *mentions)
{
	const struct passages *passages = placer->passages;
	AUTO_FREE const struct mention **by_passage =
		calloc(passages->all.count, sizeof(*by_passage));
	AUTO_FREE const struct mention **by_visit =
		calloc(passages->visits.count + 1, sizeof(*by_visit));
	TRY_ALLOC(by_passage && by_visit);
	VECTOR_FOREACH(mention, mentions)
		by_passage[mention->passage] = mention;
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		for (size_t i = passages->visits.count; i-- > 0;) {
			const struct visit *visit = &passages->visits.items[i];
			const struct mention *ahead = NULL;
			for (uint32_t way = 0;
			     visit->is_shared && !by_visit[i] && way < visit->passage_count;
			     way++) {
				uint32_t to = passages->all.items[visit->first_passage + way].to;
				const struct mention *later = to == NO_INDEX ? NULL : by_visit[to];
				const struct mention *here = by_passage[visit->first_passage + way];
				ahead = here && later ? NULL : here ?: later;
				if (!ahead)
					break;
			}
			has_grown |= ahead != NULL;
			by_visit[i] = by_visit[i] ?: ahead;
		}
	}
	AUTO_VECTOR mention_list moved = {0};
	for (uint32_t i = 0; i < passages->all.count; i++) {
		const struct passage *passage = &passages->all.items[i];
		const struct mention *later =
			passage->to == NO_INDEX ? NULL : by_visit[passage->to];
		if (passage->from != NO_INDEX && by_visit[passage->from])
			continue;
		if (by_passage[i] && later)
			return NULL;
		if (by_passage[i])
			TRY(VECTOR_PUSH(&moved, *by_passage[i]));
		else if (later)
			TRY(VECTOR_PUSH(&moved, (struct mention){i,
								 0,
								 {later->run.statement, NO_NODE,
								  NULL, later->run.certainty,
								  DWFIND_BRANCH_NONE}}));
	}
	mention_list old = *mentions;
	*mentions = moved;
	moved = old;
	return NULL;
}

static struct dwfind_error *add_site(const struct placer *placer, const struct mention *mention,
				     uint32_t node, enum dwfind_branch branch, const char *doubt,
				     site_list *sites)
{
	const struct labelled_copy *copy = placer->copy;
	struct node_rows rows = copy->code->rows[node];
	const struct line_row *row = node == mention->run.node && !branch ? mention->run.row : NULL;
	struct site site = {
		.address = copy->code->flow.nodes.items[node].address,
		.view = row	     ? row->view
			: rows.count ? rows.row->view
				     : 0,
		.tree = copy->host->tree,
		.die = copy->instance->die,
		.instance = copy->instance,
		.chosen_by =
			branch ? "the way out of the condition that governs the line"
			: row  ? "a row of the line table, in code that runs only with the line"
			       : "the flow of control, by which this code runs only with the line",
		.doubt = doubt
				 ?: mention->run.certainty == RUN_LIKELY ? UNSURE
									 : NULL,
		.shown.branch = branch,
	};
	VECTOR_FOREACH(known, sites)
		if (known->address == site.address && known->shown.branch == branch) {
			known->doubt = known->doubt ?: site.doubt;
			return NULL;
		}
	return VECTOR_PUSH(sites, site);
}

/* Of two sites on one stretch, the later one counts the runs of both. */
static const struct traffic *last_site(const struct placer *placer, const struct mention *mention)
{
	const struct traffic *last = NULL;
	FOREACH_BLOCK(block, placer->copy, passage_of(placer, mention)->first)
		last = traffic_at(placer, block)->site ? traffic_at(placer, block) : last;
	return last;
}

static void offer_site(struct placer *placer, const struct mention *mention, uint32_t node)
{
	struct traffic *block = traffic_at(placer, node);
	if (!block->site || node > block->site_node ||
	    (node == block->site_node && mention->run.row)) {
		block->site = mention;
		block->site_node = node;
	}
}

static struct dwfind_error *add_sites(struct placer *placer, const mention_list *mentions,
				      bool *is_whole, site_list *sites)
{
	VECTOR_FOREACH(mention, mentions) {
		uint32_t node = mention->run.select ? NO_NODE : own_node(placer, mention);
		if (node != NO_NODE)
			offer_site(placer, mention, node);
	}
	VECTOR_FOREACH(mention, mentions) {
		const struct run *run = &mention->run;
		const struct traffic *last = last_site(placer, mention);
		uint32_t fork = fork_of(placer, mention);
		if (run->select) {
			const struct traffic *traffic = traffic_at(placer, run->node);
			TRY(add_site(placer, mention, run->node, run->select,
				     traffic->with_select == traffic->passages ? NULL : SHARED,
				     sites));
		} else if (last) {
			TRY(add_site(placer, last->site, last->site_node, DWFIND_BRANCH_NONE,
				     run->certainty == RUN_LIKELY ? UNSURE : NULL, sites));
		} else if (has_own_way(placer, mentions, mention)) {
			bool is_taken = passage_of(placer, mention)->first != fork + 1;
			TRY(add_site(placer, mention, fork,
				     is_taken ? DWFIND_BRANCH_TAKEN : DWFIND_BRANCH_NOT_TAKEN, NULL,
				     sites));
		} else if (run->row) {
			TRY(add_site(placer, mention, run->node, DWFIND_BRANCH_NONE, SHARED,
				     sites));
		} else {
			*is_whole = false;
		}
	}
	return NULL;
}

/* Moves one run of each passage to `taken`. An unrolled loop has several. */
static struct dwfind_error *take_last_runs(mention_list *all, mention_list *taken)
{
	size_t kept = 0;
	taken->count = 0;
	for (size_t i = 0; i < all->count; i++)
		if (i + 1 < all->count && all->items[i + 1].passage == all->items[i].passage)
			all->items[kept++] = all->items[i];
		else
			TRY(VECTOR_PUSH(taken, all->items[i]));
	all->count = kept;
	return NULL;
}

/* A statement that is entered in the usual way is only resumed by a handler or a fixup. */
static struct dwfind_error *gather_runs(const struct placer *placer, uint32_t statement,
					mention_list *runs, bool *is_whole)
{
	const struct mention *all = placer->mentions.items;
	size_t first = PARTITION_POINT(i, placer->mentions.count, all[i].run.statement < statement);
	size_t end = PARTITION_POINT(i, placer->mentions.count, all[i].run.statement <= statement);
	for (size_t i = first; i < end; i++) {
		*is_whole &= all[i].run.certainty != RUN_POSSIBLE;
		if (all[i].run.certainty <= RUN_LIKELY)
			TRY(VECTOR_PUSH(runs, all[i]));
	}
	bool is_entered = runs->count > 0;
	for (size_t i = first; i < end && !is_entered; i++)
		if (all[i].run.certainty == RUN_RESUMED)
			TRY(VECTOR_PUSH(runs, all[i]));
	return NULL;
}

struct dwfind_error *place_statement(struct placer *placer, uint32_t statement, site_list *sites,
				     bool *is_whole)
{
	if (!placer->traffic)
		TRY(open_placer(placer));
	AUTO_VECTOR mention_list runs = {0};
	AUTO_VECTOR mention_list round = {0};
	*is_whole = true;
	TRY(gather_runs(placer, statement, &runs, is_whole));
	size_t first = sites->count;
	while (runs.count > 0) {
		TRY(take_last_runs(&runs, &round));
		if (has_shared_run(placer, &round))
			TRY(move_above_shared_forks(placer, &round));
		AUTO_VECTOR site_list found = {0};
		count_traffic(placer, &round, 1);
		struct dwfind_error *error = add_sites(placer, &round, is_whole, &found);
		count_traffic(placer, &round, -1);
		TRY(error);
		VECTOR_FOREACH(site, &found) {
			for (size_t i = first; i < sites->count; i++)
				*is_whole &= site->address != sites->items[i].address ||
					     site->shown.branch != sites->items[i].shown.branch;
			TRY(VECTOR_PUSH(sites, *site));
		}
	}
	return NULL;
}

void placer_release(struct placer *placer)
{
	vector_release(&placer->mentions);
	free(placer->traffic);
}
