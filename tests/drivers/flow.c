/*
 * flow FILE [FUNCTION...]
 * Prints the flow graphs of these symbols, or else each function with none, and each orphan.
 * A node is a line of KEY=VALUE, where nodes go by their addresses.
 */
#include "code/dominators.h"

#include <dwfind/context.h>
#include <inttypes.h>
#include <stdio.h>

static const char *const exit_names[] = {
	[EXIT_NONE] = "",
	[EXIT_RETURN] = "return",
	[EXIT_RETURN_THUNK] = "return-thunk",
	[EXIT_TAIL_CALL] = "tail-call",
	[EXIT_INDIRECT_TAIL_CALL] = "indirect-tail-call",
	[EXIT_UNKNOWN] = "unknown",
	[EXIT_NO_RETURN_CALL] = "no-return-call",
	[EXIT_TRAP] = "trap",
};

static void print_nodes(const struct flow_graph *graph, const char *key, struct node_span nodes)
{
	printf(" %s=", key);
	VECTOR_FOREACH(node, &nodes)
		if (*node != NO_NODE)
			printf("%" PRIx64 ",", graph->nodes.items[*node].address);
}

static struct dwfind_error *print_node(const struct flow_graph *graph, uint32_t index)
{
	static const char *const tree_names[] = {"dominator", "post_dominator", "before_return"};
	const struct flow_node *node = &graph->nodes.items[index];
	struct instruction instruction;
	TRY(flow_instruction(graph, index, &instruction));
	printf("address=%" PRIx64 " exit=%s callee=%s orphan=%d padding=%d", node->address,
	       exit_names[node->exit], instruction.callee ?: "", node->is_orphan, node->is_padding);
	print_nodes(graph, "next", neighbours(&graph->successors, index));
	print_nodes(graph, "taken", (struct node_span){&node->taken, 1});
	for (enum dominance kind = 0; kind < DOMINANCE_COUNT; kind++) {
		const struct dominator *tree;
		TRY(flow_dominators(graph, kind, &tree));
		AUTO_VECTOR node_list above = {0};
		for (uint32_t other = 0; other < graph->nodes.count; other++)
			if (dominates(tree, other, index))
				TRY(VECTOR_PUSH(&above, other));
		print_nodes(graph, tree_names[kind], (struct node_span){above.items, above.count});
	}
	const struct loop_place *loops;
	TRY(flow_loops(graph, &loops));
	AUTO_VECTOR node_list headers = {0};
	for (uint32_t other = 0; other < graph->nodes.count; other++)
		if (loop_holds(loops, other, index))
			TRY(VECTOR_PUSH(&headers, other));
	print_nodes(graph, "loops", (struct node_span){headers.items, headers.count});
	putchar('\n');
	return NULL;
}

static struct dwfind_error *print_graphs(struct image *image, const char *name)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	AUTO_VECTOR symbol_list found = {0};
	TRY(symbols_named(symbols, name, &found));
	VECTOR_FOREACH(symbol, &found) {
		AUTO_FLOW_GRAPH struct flow_graph graph = {0};
		TRY(flow_graph_read_symbol(image, *symbol, &graph));
		for (uint32_t node = 0; node < graph.nodes.count; node++)
			TRY(print_node(&graph, node));
	}
	return NULL;
}

static struct dwfind_error *print_shortfalls(struct image *image)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	struct symbol_span all = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &all) {
		if (symbol->kind != SYMBOL_FUNCTION || symbol->size == 0)
			continue;
		AUTO_FLOW_GRAPH struct flow_graph graph = {0};
		TRY(flow_graph_read_symbol(image, symbol, &graph));
		if (graph.nodes.count == 0)
			printf("undecodable %s\n", symbol->name);
		VECTOR_FOREACH(node, &graph.nodes)
			if (node->is_orphan)
				printf("orphan %s+%" PRIu64 "\n", symbol->name,
				       node->address - symbol->address);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct dwfind_context *context = NULL;
	struct image *image = NULL;
	if (argc < 2)
		return 2;
	AUTO_ERROR struct dwfind_error *error = dwfind_context_new(&context);
	if (!error)
		error = image_open(context, argv[1], &image);
	if (!error && argc == 2)
		error = print_shortfalls(image);
	for (int i = 2; !error && i < argc; i++)
		error = print_graphs(image, argv[i]);
	if (error)
		puts(dwfind_error_message(error));
	image_close(image);
	dwfind_context_free(context);
	return error ? 1 : 0;
}
