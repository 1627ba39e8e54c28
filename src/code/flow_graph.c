#include "code/flow_graph.h"

#include "base/symbol_spelling.h"
#include "code/dominators.h"
#include "code/jump_tables.h"
#include "code/kernel_edges.h"

enum {
	/* A switch may be found only by way of another, which holds it. */
	MOST_NESTED_SWITCHES = 4,
	LONGEST_EPILOGUE = 8, /* In instructions. */
};

struct builder {
	struct flow_graph *graph;
	const struct function_code *code;
	const struct symbols *symbols;
	range_list ranges;
	edge_list jumps;
};

static void builder_release(struct builder *builder)
{
	vector_release(&builder->ranges);
	vector_release(&builder->jumps);
}

uint32_t flow_nodes_before(const struct flow_graph *graph, uint64_t address)
{
	return (uint32_t)PARTITION_POINT(i, graph->nodes.count,
					 graph->nodes.items[i].address < address);
}

uint32_t flow_node_at(const struct flow_graph *graph, uint64_t address)
{
	uint32_t node = flow_nodes_before(graph, address);
	bool is_there = node < graph->nodes.count && graph->nodes.items[node].address == address;
	return is_there ? node : NO_NODE;
}

bool flow_heads_loop(const struct flow_graph *graph, uint32_t node)
{
	FOREACH_PREDECESSOR(source, graph, node)
		if (flow_closes_loop(graph, *source, node))
			return true;
	return false;
}

static bool is_declared_no_return(const struct builder *builder, const char *symbol)
{
	/* Compilers call these of their own accord, or know them with no declaration. */
	static const char *const built_in[] = {
		"__stack_chk_fail", "__stack_chk_fail_local", "_Unwind_Resume", "__cxa_throw",
		"__cxa_rethrow",    "__assert_fail",	      "abort",		"exit",
	};
	for (size_t i = 0; i < COUNT_OF(built_in); i++)
		if (symbol[0] == built_in[i][0] && strcmp(symbol, built_in[i]) == 0)
			return true;
	VECTOR_FOREACH(name, &builder->code->never_return)
		if (is_made_from(symbol, *name))
			return true;
	return false;
}

static bool never_returns(const struct builder *builder, const struct instruction *call)
{
	if (!call->callee)
		return false;
	struct symbol_span names = symbols_starting_at(builder->symbols, call->target);
	VECTOR_FOREACH(alias, &names)
		if (call->has_target && is_declared_no_return(builder, alias->name))
			return true;
	return is_declared_no_return(builder, call->callee);
}

/* A direct jump counts as a tail call until its target turns out to be a node. */
static enum flow_exit exit_of(const struct builder *builder, const struct instruction *instruction)
{
	switch (instruction->flow) {
	case FLOW_RETURN:
		return instruction->is_via_thunk ? EXIT_RETURN_THUNK : EXIT_RETURN;
	case FLOW_TRAP:
		return EXIT_TRAP;
	case FLOW_INDIRECT_JUMP:
		return EXIT_INDIRECT_TAIL_CALL;
	case FLOW_JUMP:
	case FLOW_BRANCH:
		return never_returns(builder, instruction) ? EXIT_NO_RETURN_CALL : EXIT_TAIL_CALL;
	case FLOW_CALL:
		return never_returns(builder, instruction) ? EXIT_NO_RETURN_CALL : EXIT_NONE;
	default:
		return EXIT_NONE;
	}
}

static struct flow_node node_of(const struct builder *builder,
				const struct instruction *instruction)
{
	enum flow_exit exit = exit_of(builder, instruction);
	/* A conditional call is a branch too, but not one to its target. */
	bool hides_target = instruction->is_conditional && instruction->flow == FLOW_CALL;
	return (struct flow_node){
		.address = instruction->address,
		.target = instruction->has_target && !hides_target ? instruction->target : 0,
		.taken = NO_NODE,
		.size = instruction->size,
		.flow = instruction->is_conditional ? FLOW_BRANCH : instruction->flow,
		.exit = exit,
		.operation = instruction->operation,
		.condition = instruction->condition.code,
		.falls_through = instruction->is_conditional || exit == EXIT_NONE,
	};
}

static struct dwfind_error *decode(struct builder *builder)
{
	struct flow_graph *graph = builder->graph;
	VECTOR_FOREACH(range, &builder->code->ranges)
		TRY(VECTOR_PUSH(&builder->ranges, *range));
	VECTOR_SORT(&builder->ranges, ranges_by_start);
	AUTO_CODE_READER struct code_reader reader = {0};
	uint64_t room = MOST_CODE_BYTES;
	VECTOR_FOREACH(range, &builder->ranges) {
		if (range->low < reader.at || range->high - range->low > room)
			return error_new(DWFIND_ERROR_REFUSED, "the ranges are no function's");
		room -= range->high - range->low;
		TRY(code_reader_open(&reader, graph->image, *range, DECODE_FLOW));
		while (code_reader_next(&reader))
			TRY(VECTOR_PUSH(&graph->nodes, node_of(builder, &reader.instruction)));
		if (code_reader_is_stuck(&reader))
			return error_new(DWFIND_ERROR_REFUSED, "the code cannot be decoded");
	}
	graph->entry = flow_node_at(graph, builder->code->entry);
	if (graph->entry == NO_NODE)
		return error_new(DWFIND_ERROR_REFUSED, "the function has no code");
	VECTOR_TRIM(&graph->nodes);
	return NULL;
}

static bool may_start_function(const struct builder *builder, uint64_t address)
{
	const struct symbol *holder = symbol_holding(builder->symbols, address);
	return !holder || holder->size == 0 ||
	       (address - holder->address <= holder->local_entry && !is_cold_symbol(holder->name));
}

static struct dwfind_error *add_jumps(struct builder *builder)
{
	struct flow_graph *graph = builder->graph;
	for (uint32_t i = 0; i < graph->nodes.count; i++) {
		struct flow_node *node = &graph->nodes.items[i];
		if (node->flow != FLOW_JUMP && node->flow != FLOW_BRANCH)
			continue;
		node->taken = node->target ? flow_node_at(graph, node->target) : NO_NODE;
		if (node->taken != NO_NODE) {
			node->exit = EXIT_NONE;
			TRY(VECTOR_PUSH(&builder->jumps, (struct edge){i, node->taken}));
			continue;
		}
		if (node->flow == FLOW_JUMP)
			node->flow = FLOW_CALL;
		if (node->exit == EXIT_TAIL_CALL && !may_start_function(builder, node->target))
			node->exit = EXIT_UNKNOWN;
	}
	return NULL;
}

/* What would fall through to the end of a range goes nowhere. */
static void end_ranges(struct flow_graph *graph)
{
	const struct flow_node *last = &graph->nodes.items[graph->nodes.count - 1];
	VECTOR_FOREACH(node, &graph->nodes) {
		if (!node->falls_through ||
		    (node != last && node[1].address == node->address + node->size))
			continue;
		node->falls_through = false;
		if (node->exit == EXIT_NONE && node->flow != FLOW_BRANCH)
			node->exit = node->flow == FLOW_CALL ? EXIT_NO_RETURN_CALL : EXIT_TRAP;
	}
}

static struct dwfind_error *add_fall_throughs(struct flow_graph *graph, edge_list *edges)
{
	VECTOR_FOREACH(node, &graph->nodes)
		node->is_padding = node->flow == FLOW_NOP || node->flow == FLOW_TRAP;
	graph->nodes.items[graph->entry].is_padding = false;
	VECTOR_FOREACH(jump, edges)
		graph->nodes.items[jump->to].is_padding = false;
	for (uint32_t i = 0; i < graph->nodes.count; i++) {
		struct flow_node *node = &graph->nodes.items[i];
		if (node->is_padding || !node->falls_through)
			continue;
		node[1].is_padding = false;
		TRY(VECTOR_PUSH(edges, (struct edge){i, i + 1}));
	}
	return NULL;
}

static void adjacency_release(struct adjacency *adjacency)
{
	free(TAKE(adjacency->starts));
	free(TAKE(adjacency->nodes));
}

static struct dwfind_error *index_edges(const edge_list *edges, size_t node_count, bool backwards,
					struct adjacency *adjacency)
{
	adjacency_release(adjacency);
	TRY_ALLOC(adjacency->starts = calloc(node_count + 1, sizeof(*adjacency->starts)));
	TRY_ALLOC(adjacency->nodes = calloc(edges->count + 1, sizeof(*adjacency->nodes)));
	VECTOR_FOREACH(edge, edges)
		adjacency->starts[backwards ? edge->to : edge->from]++;
	for (size_t node = 1; node <= node_count; node++)
		adjacency->starts[node] += adjacency->starts[node - 1];
	VECTOR_FOREACH(edge, edges)
		adjacency->nodes[--adjacency->starts[backwards ? edge->to : edge->from]] =
			backwards ? edge->from : edge->to;
	return NULL;
}

static int by_ends(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;
	return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

/* The edges are sorted, and still have one for each slot of a table. */
static void count_table_slots(struct flow_graph *graph, const edge_list *edges)
{
	for (size_t i = 0, slots = 0; i < edges->count; i++) {
		const struct edge *edge = &edges->items[i];
		struct flow_node *target = &graph->nodes.items[edge->to];
		slots = i > 0 && by_ends(edge - 1, edge) == 0 ? slots + 1 : 1;
		if (slots > target->table_slots && slots <= UINT8_MAX &&
		    graph->nodes.items[edge->from].flow == FLOW_INDIRECT_JUMP)
			target->table_slots = (uint8_t)slots;
	}
}

static struct dwfind_error *connect(struct builder *builder)
{
	struct flow_graph *graph = builder->graph;
	edge_list *edges = &builder->jumps;
	for (unsigned round = 0;; round++) {
		size_t jump_count = edges->count;
		TRY(add_fall_throughs(graph, edges));
		TRY(index_edges(edges, graph->nodes.count, false, &graph->successors));
		TRY(index_edges(edges, graph->nodes.count, true, &graph->predecessors));
		edges->count = jump_count;
		if (round < MOST_NESTED_SWITCHES)
			TRY(jump_table_edges(graph, edges));
		if (edges->count == jump_count)
			return NULL;
		VECTOR_SORT(edges, by_ends);
		count_table_slots(graph, edges);
		VECTOR_UNIQUE(edges, by_ends);
	}
}

/* A node on the path of a depth-first search, and how many of its successors are left. */
struct step {
	uint32_t node;
	uint32_t left;
};

/* A rank of 0 stands for a node that no search has met. */
static void rank_from(struct flow_graph *graph, uint32_t root, struct step *path, uint32_t *rank)
{
	struct flow_node *nodes = graph->nodes.items;
	if (nodes[root].rank != 0 || nodes[root].is_padding)
		return;
	nodes[root].is_orphan = root != graph->entry;
	size_t depth = 0;
	for (uint32_t node = root;;) {
		if (nodes[node].rank == 0) {
			nodes[node].rank = UINT32_MAX;
			path[depth++] = (struct step){
				node, (uint32_t)neighbours(&graph->successors, node).count};
		}
		while (depth > 0 && path[depth - 1].left == 0)
			nodes[path[--depth].node].rank = (*rank)--;
		if (depth == 0)
			return;
		struct step *last = &path[depth - 1];
		node = neighbours(&graph->successors, last->node).items[--last->left];
	}
}

static struct dwfind_error *rank_nodes(struct flow_graph *graph)
{
	uint32_t count = (uint32_t)graph->nodes.count, rank = count;
	AUTO_FREE struct step *path = calloc(count + 1, sizeof(*path));
	TRY_ALLOC(path);
	rank_from(graph, graph->entry, path, &rank);
	for (uint32_t node = 0; node < count; node++)
		if (neighbours(&graph->predecessors, node).count == 0)
			rank_from(graph, node, path, &rank);
	for (uint32_t node = 0; node < count; node++)
		rank_from(graph, node, path, &rank);
	return NULL;
}

static struct dwfind_error *follows_epilogue(const struct flow_graph *graph, uint32_t node,
					     bool *follows)
{
	uint32_t stack_pointer = register_bit(image_arch(graph->image)->stack_pointer);
	*follows = false;
	for (uint32_t back = 1; !*follows && back <= node && back <= LONGEST_EPILOGUE; back++) {
		struct instruction before;
		TRY(flow_instruction(graph, node - back, &before));
		if (before.flow != FLOW_PLAIN || !before.has_operands)
			break;
		*follows = before.registers_written & stack_pointer && !before.stores &&
			   before.operation != OPERATION_SUBTRACT;
	}
	return NULL;
}

/* An indirect jump with no table leaves, unless there is code that only it could lead to. */
static struct dwfind_error *settle_exits(struct flow_graph *graph)
{
	bool has_orphan = false;
	VECTOR_FOREACH(node, &graph->nodes)
		has_orphan |= node->is_orphan;
	for (uint32_t i = 0; i < graph->nodes.count; i++) {
		struct flow_node *node = &graph->nodes.items[i];
		bool leaves = true;
		if (node->is_padding)
			node->falls_through = false;
		if (node->is_padding || (node->flow == FLOW_INDIRECT_JUMP &&
					 neighbours(&graph->successors, i).count > 0))
			node->exit = EXIT_NONE;
		if (node->exit == EXIT_INDIRECT_TAIL_CALL && has_orphan)
			TRY(follows_epilogue(graph, i, &leaves));
		if (!leaves)
			node->exit = EXIT_UNKNOWN;
	}
	return NULL;
}

static struct dwfind_error *build(struct builder *builder)
{
	struct flow_graph *graph = builder->graph;
	TRY(image_symbols(graph->image, &builder->symbols));
	TRY_ALLOC(graph->analyses = calloc(1, sizeof(*graph->analyses)));
	TRY(decode(builder));
	TRY(apply_kernel_tables(graph));
	TRY(add_jumps(builder));
	end_ranges(graph);
	TRY(connect(builder));
	TRY(rank_nodes(graph));
	return settle_exits(graph);
}

struct dwfind_error *flow_graph_read(struct image *image, const struct function_code *code,
				     struct flow_graph *graph)
{
	CLEANUP(builder_release) struct builder builder = {.graph = graph, .code = code};
	graph->image = image;
	AUTO_ERROR struct dwfind_error *error = build(&builder);
	if (error)
		flow_graph_release(graph);
	return error && dwfind_error_code(error) != DWFIND_ERROR_REFUSED ? TAKE(error) : NULL;
}

struct dwfind_error *flow_graph_read_symbol(struct image *image, const struct symbol *symbol,
					    struct flow_graph *graph)
{
	struct range range = {symbol->address, symbol->address + symbol->size};
	return flow_graph_read(
		image, &(struct function_code){.ranges = {&range, 1}, .entry = range.low}, graph);
}

void flow_graph_release(struct flow_graph *graph)
{
	vector_release(&graph->nodes);
	adjacency_release(&graph->successors);
	adjacency_release(&graph->predecessors);
	if (graph->analyses) {
		for (size_t i = 0; i < DOMINANCE_COUNT; i++)
			free(graph->analyses->trees[i]);
		free(graph->analyses->loops);
		free(graph->analyses);
	}
	*graph = (struct flow_graph){0};
}
