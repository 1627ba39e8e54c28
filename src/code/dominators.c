/* The trees are found as in Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
#include "code/dominators.h"

#include <stdatomic.h>

/* Nodes go by their numbers in postorder here. One more, the last, stands above all roots. */
struct solver {
	const struct adjacency *ahead;
	const struct adjacency *behind;
	uint32_t *numbers; /* By node; NO_NODE until a search has met it. */
	struct solved {
		uint32_t node;
		uint32_t parent;
		uint32_t next_free; /* The preorder number for its next child. */
		bool is_root;
	} * order;
	uint32_t count;
	struct path_step {
		uint32_t node;
		uint32_t left;
	} * path;
};

static void solver_release(struct solver *solver)
{
	free(solver->numbers);
	free(solver->order);
	free(solver->path);
}

static void search_from(struct solver *solver, uint32_t root)
{
	size_t depth = 0;
	for (uint32_t node = root;;) {
		if (solver->numbers[node] == NO_NODE) {
			solver->numbers[node] = 0;
			solver->path[depth++] = (struct path_step){
				node, (uint32_t)neighbours(solver->ahead, node).count};
		}
		while (depth > 0 && solver->path[depth - 1].left == 0) {
			uint32_t done = solver->path[--depth].node;
			solver->numbers[done] = solver->count;
			solver->order[solver->count++] = (struct solved){done, .parent = NO_NODE};
		}
		if (depth == 0)
			break;
		struct path_step *last = &solver->path[depth - 1];
		node = neighbours(solver->ahead, last->node).items[--last->left];
	}
	solver->order[solver->numbers[root]].is_root = true;
}

static void search_from_roots(struct solver *solver, const struct flow_graph *graph,
			      enum dominance kind)
{
	const struct flow_node *nodes = graph->nodes.items;
	uint32_t count = (uint32_t)graph->nodes.count;
	for (uint32_t node = 0; node < count; node++)
		if (kind == DOMINATORS	      ? node == graph->entry || nodes[node].is_orphan
		    : kind == POST_DOMINATORS ? nodes[node].exit != EXIT_NONE
					      : flow_returns_at(&nodes[node]))
			search_from(solver, node);
	for (uint32_t node = count; kind == POST_DOMINATORS && node-- > 0;)
		if (solver->numbers[node] == NO_NODE && !nodes[node].is_padding)
			search_from(solver, node);
}

static uint32_t common_ancestor(const struct solved *order, uint32_t a, uint32_t b)
{
	while (a != b) {
		if (a < b)
			a = order[a].parent;
		else
			b = order[b].parent;
	}
	return a;
}

static bool improve_parents(struct solver *solver)
{
	struct solved *order = solver->order;
	bool has_changed = false;
	for (uint32_t at = solver->count; at-- > 0;) {
		uint32_t parent = order[at].is_root ? solver->count : NO_NODE;
		FOREACH_NEIGHBOUR(source, solver->behind, order[at].node) {
			uint32_t other = solver->numbers[*source];
			if (other != NO_NODE && order[other].parent != NO_NODE)
				parent = parent == NO_NODE ? other
							   : common_ancestor(order, parent, other);
		}
		has_changed |= parent != order[at].parent;
		order[at].parent = parent;
	}
	return has_changed;
}

static void fill_tree(const struct solver *solver, struct dominator *tree)
{
	struct solved *order = solver->order;
	order[solver->count] = (struct solved){.node = NO_NODE, .next_free = 1};
	for (uint32_t at = 0; at < solver->count; at++) {
		struct dominator *own = &tree[order[at].node];
		own->size++;
		own->immediate = order[order[at].parent].node;
		if (own->immediate != NO_NODE)
			tree[own->immediate].size += own->size;
	}
	for (uint32_t at = solver->count; at-- > 0;) {
		struct dominator *own = &tree[order[at].node];
		own->first = order[order[at].parent].next_free;
		order[order[at].parent].next_free += own->size;
		order[at].next_free = own->first + 1;
	}
}

/* Whatever only the ways from orphans kept from a dominator is still reached by the entry. */
static void put_entry_on_top(const struct flow_graph *graph, struct dominator *tree)
{
	uint32_t count = (uint32_t)graph->nodes.count;
	for (uint32_t node = 0; node < count; node++) {
		if (tree[node].first == 0)
			continue;
		tree[node].first++;
		if (tree[node].immediate == NO_NODE)
			tree[node].immediate = graph->entry;
	}
	tree[graph->entry] = (struct dominator){NO_NODE, 1, count + 1};
}

static struct dwfind_error *solve(const struct flow_graph *graph, enum dominance kind,
				  struct dominator *tree)
{
	size_t count = graph->nodes.count;
	CLEANUP(solver_release)
	struct solver solver = {
		.ahead = kind == DOMINATORS ? &graph->successors : &graph->predecessors,
		.behind = kind == DOMINATORS ? &graph->predecessors : &graph->successors,
	};
	TRY_ALLOC(solver.numbers = calloc(count, sizeof(*solver.numbers)));
	TRY_ALLOC(solver.order = calloc(count + 1, sizeof(*solver.order)));
	TRY_ALLOC(solver.path = calloc(count, sizeof(*solver.path)));
	for (size_t node = 0; node < count; node++)
		solver.numbers[node] = tree[node].immediate = NO_NODE;
	search_from_roots(&solver, graph, kind);
	while (improve_parents(&solver))
		continue;
	fill_tree(&solver, tree);
	if (kind == DOMINATORS)
		put_entry_on_top(graph, tree);
	return NULL;
}

/* Of two threads that made the same thing, the later gives up its own. */
static void publish(void *_Atomic *slot, void *made)
{
	void *expected = NULL;
	if (!atomic_compare_exchange_strong(slot, &expected, made))
		free(made);
}

struct dwfind_error *flow_dominators(const struct flow_graph *graph, enum dominance kind,
				     const struct dominator **tree)
{
	if (!graph->analyses->trees[kind]) {
		AUTO_FREE struct dominator *made = calloc(graph->nodes.count, sizeof(*made));
		TRY_ALLOC(made);
		TRY(solve(graph, kind, made));
		publish(&graph->analyses->trees[kind], TAKE(made));
	}
	*tree = graph->analyses->trees[kind];
	return NULL;
}

/* Takes in what leads back to the header through nodes of higher rank. Inner loops are done. */
static struct dwfind_error *gather_loop(const struct flow_graph *graph, uint32_t header,
					struct loop_place *loops)
{
	AUTO_VECTOR node_list pending = {0};
	loops[header].header = header;
	TRY(VECTOR_PUSH(&pending, header));
	while (pending.count > 0) {
		uint32_t node = pending.items[--pending.count];
		FOREACH_PREDECESSOR(source, graph, node) {
			if (!flow_closes_loop(graph, *source, header))
				continue;
			uint32_t member = *source, *link = &loops[member].header;
			while (*link != NO_NODE) {
				member = *link;
				link = &loops[member].outer;
			}
			if (member == header)
				continue;
			*link = header;
			TRY(VECTOR_PUSH(&pending, member));
		}
	}
	return NULL;
}

static struct dwfind_error *find_loops(const struct flow_graph *graph, struct loop_place *loops)
{
	uint32_t count = (uint32_t)graph->nodes.count;
	AUTO_FREE uint32_t *by_rank = calloc(count + 1, sizeof(*by_rank));
	TRY_ALLOC(by_rank);
	for (uint32_t node = 0; node < count; node++) {
		loops[node] = (struct loop_place){NO_NODE, NO_NODE};
		by_rank[graph->nodes.items[node].rank] = node;
	}
	for (uint32_t rank = count; rank > 0; rank--) {
		uint32_t node = by_rank[rank];
		if (graph->nodes.items[node].rank == rank && flow_heads_loop(graph, node))
			TRY(gather_loop(graph, node, loops));
	}
	return NULL;
}

struct dwfind_error *flow_loops(const struct flow_graph *graph, const struct loop_place **loops)
{
	if (!graph->analyses->loops) {
		AUTO_FREE struct loop_place *made = calloc(graph->nodes.count, sizeof(*made));
		TRY_ALLOC(made);
		TRY(find_loops(graph, made));
		publish(&graph->analyses->loops, TAKE(made));
	}
	*loops = graph->analyses->loops;
	return NULL;
}

/* Whether every way from `from` comes to `to`, before it ends or comes back. */
static struct dwfind_error *always_meets(const struct flow_graph *graph, uint32_t from, uint32_t to,
					 bool backwards, bool *meets)
{
	AUTO_FREE bool *is_seen = calloc(graph->nodes.count, sizeof(*is_seen));
	TRY_ALLOC(is_seen);
	AUTO_VECTOR node_list walk = {0};
	TRY(VECTOR_PUSH(&walk, from));
	*meets = false;
	for (size_t i = 0; i < walk.count; i++) {
		uint32_t node = walk.items[i];
		const struct flow_node *at = &graph->nodes.items[node];
		if (backwards ? node == graph->entry || at->is_orphan : at->exit != EXIT_NONE)
			return NULL;
		FOREACH_NEIGHBOUR(next, backwards ? &graph->predecessors : &graph->successors,
				  node) {
			if (*next == from)
				return NULL;
			if (!is_seen[*next] && *next != to)
				TRY(VECTOR_PUSH(&walk, *next));
			is_seen[*next] = true;
		}
	}
	*meets = is_seen[to];
	return NULL;
}

struct dwfind_error *flow_run_in_pairs(const struct flow_graph *graph, uint32_t first,
				       uint32_t second, bool *result)
{
	*result = true;
	if (first != second)
		TRY(always_meets(graph, first, second, false, result));
	if (first != second && *result)
		TRY(always_meets(graph, second, first, true, result));
	return NULL;
}
