#include "points/flow/flow_graph.h"

#include "base/symbol_spelling.h"
#include "functions/function_lists.h"
#include "points/flow/jump_tables.h"
#include "target/code.h"
#include "target/symbols.h"

/* How control leaves a node, before that is turned into edges. */
struct exit {
	uint64_t end;
	uint64_t target;
	bool jumps;
	bool falls_through;
	bool is_jumped_to;
};

struct builder {
	struct image *image;
	const struct symbols *symbols;
	struct flow_graph *graph;
	range_list ranges;
	const function_name_list *never_return;
	VECTOR(struct exit) exits;
	edge_list edges;
};

static void builder_release(struct builder *builder)
{
	vector_release(&builder->ranges);
	vector_release(&builder->exits);
	vector_release(&builder->edges);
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
	return is_there ? node : NO_INDEX;
}

bool flow_heads_loop(const struct flow_graph *graph, uint32_t node)
{
	FOREACH_PREDECESSOR(source, graph, node)
		if (flow_closes_loop(graph, *source, node))
			return true;
	return false;
}

static bool never_returns(const struct builder *builder, uint64_t callee)
{
	struct symbol_span names = symbols_starting_at(builder->symbols, callee);
	VECTOR_FOREACH(symbol, &names)
		VECTOR_FOREACH(name, builder->never_return)
			if (is_made_from(symbol->name, *name))
				return true;
	return false;
}

static struct exit exit_of(const struct builder *builder, const struct instruction *instruction)
{
	enum flow flow = instruction->flow;
	uint64_t end = instruction->address + instruction->size;
	/* In a module, a distance of 0 is a blank for the linker: the jump leaves the section. */
	bool has_target =
		instruction->has_target &&
		(image_kind(builder->image) != IMAGE_MODULE ||
		 (instruction->target != end && instruction->target != instruction->address));
	bool stops =
		flow == FLOW_JUMP || flow == FLOW_INDIRECT_JUMP || flow == FLOW_RETURN ||
		flow == FLOW_TRAP ||
		(flow == FLOW_CALL && has_target && never_returns(builder, instruction->target));
	return (struct exit){
		.end = end,
		.target = instruction->target,
		.jumps = has_target && flow != FLOW_CALL,
		.falls_through = instruction->is_conditional || !stops,
	};
}

static struct dwfind_error *decode_range(struct builder *builder, struct range range)
{
	struct image *image = builder->image;
	AUTO_DECODER struct decoder *decoder = NULL;
	TRY(image_open_decoder(image, range.low, &decoder));
	for (uint64_t address = range.low; address < range.high;) {
		struct instruction instruction = image_instruction_at(image, decoder, address);
		if (instruction.size == 0)
			return error_new(DWFIND_ERROR_REFUSED, "the code cannot be decoded");
		enum flow flow = instruction.is_conditional ? FLOW_BRANCH : instruction.flow;
		TRY(VECTOR_PUSH(&builder->graph->nodes,
				(struct flow_node){.address = address, .flow = flow}));
		TRY(VECTOR_PUSH(&builder->exits, exit_of(builder, &instruction)));
		address += instruction.size;
	}
	return NULL;
}

static struct dwfind_error *decode(struct builder *builder, struct range_span ranges)
{
	VECTOR_FOREACH(range, &ranges)
		TRY(VECTOR_PUSH(&builder->ranges, *range));
	VECTOR_SORT(&builder->ranges, ranges_by_start);
	uint64_t room = MOST_CODE_BYTES;
	VECTOR_FOREACH(range, &builder->ranges) {
		size_t count = builder->exits.count;
		if ((count > 0 && range->low < builder->exits.items[count - 1].end) ||
		    range->high - range->low > room)
			return error_new(DWFIND_ERROR_REFUSED, "the ranges are no function's");
		room -= range->high - range->low;
		TRY(decode_range(builder, *range));
	}
	struct flow_graph *graph = builder->graph;
	graph->entry = ranges.count > 0 ? flow_node_at(graph, ranges.items[0].low) : NO_INDEX;
	if (graph->entry == NO_INDEX)
		return error_new(DWFIND_ERROR_REFUSED, "the function has no code");
	VECTOR_TRIM(&graph->nodes);
	return NULL;
}

static struct dwfind_error *add_jumps(struct builder *builder)
{
	struct flow_graph *graph = builder->graph;
	for (uint32_t node = 0; node < graph->nodes.count; node++) {
		const struct exit *exit = &builder->exits.items[node];
		uint32_t target = exit->jumps ? flow_node_at(graph, exit->target) : NO_INDEX;
		if (target != NO_INDEX)
			TRY(VECTOR_PUSH(&builder->edges, (struct edge){node, target}));
		else if (graph->nodes.items[node].flow == FLOW_JUMP)
			graph->nodes.items[node].flow = FLOW_CALL;
	}
	TRY(jump_table_edges(builder->image, graph, &builder->edges));
	VECTOR_FOREACH(edge, &builder->edges)
		builder->exits.items[edge->to].is_jumped_to = true;
	return NULL;
}

static struct dwfind_error *add_fall_throughs(struct builder *builder)
{
	struct flow_graph *graph = builder->graph;
	bool is_fallen_into = false;
	for (uint32_t i = 0; i < graph->nodes.count; i++) {
		struct flow_node *node = &graph->nodes.items[i];
		const struct exit *exit = &builder->exits.items[i];
		node->is_padding = (node->flow == FLOW_NOP || node->flow == FLOW_TRAP) &&
				   !is_fallen_into && !exit->is_jumped_to && i != graph->entry;
		is_fallen_into = exit->falls_through && !node->is_padding &&
				 i + 1 < graph->nodes.count && node[1].address == exit->end;
		if (is_fallen_into)
			TRY(VECTOR_PUSH(&builder->edges, (struct edge){i, i + 1}));
	}
	return NULL;
}

static struct dwfind_error *index_edges(const edge_list *edges, size_t node_count, bool backwards,
					struct adjacency *adjacency)
{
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

static struct dwfind_error *attach_rows(const struct function_tree *tree,
					const struct function_die *die, struct flow_graph *graph)
{
	const struct line_table *lines;
	TRY(unit_lines(tree->unit, &lines));
	VECTOR_FOREACH(node, &graph->nodes) {
		const struct line_row *row = line_row_at(lines, node->address);
		/* A cold part may start with no row, under the last of the function before. */
		if (!row || !function_holds(tree, die, row->address))
			continue;
		node->row = row;
		size_t earlier = (size_t)(row - lines->rows.items);
		while (node->row_count <= earlier && node->row_count <= row->view &&
		       node->row_count < UINT16_MAX &&
		       (row - node->row_count)->address == node->address)
			node->row_count++;
	}
	return NULL;
}

struct dwfind_error *flow_graph_read(const struct function_tree *tree,
				     const struct function_die *die, struct flow_graph *graph)
{
	CLEANUP(builder_release)
	struct builder builder = {.image = debuginfo_image(tree->unit->info), .graph = graph};
	TRY(image_symbols(builder.image, &builder.symbols));
	TRY(unit_noreturn_names(tree->unit, &builder.never_return));
	TRY(decode(&builder, function_ranges(tree, die)));
	TRY(add_jumps(&builder));
	TRY(add_fall_throughs(&builder));
	TRY(index_edges(&builder.edges, graph->nodes.count, false, &graph->successors));
	TRY(index_edges(&builder.edges, graph->nodes.count, true, &graph->predecessors));
	TRY(attach_rows(tree, die, graph));
	return rank_nodes(graph);
}

void flow_graph_release(struct flow_graph *graph)
{
	vector_release(&graph->nodes);
	free(graph->successors.starts);
	free(graph->successors.nodes);
	free(graph->predecessors.starts);
	free(graph->predecessors.nodes);
	*graph = (struct flow_graph){0};
}
