#include "points/entry/entry_loops.h"

#include "base/text.h"
#include "code/dominators.h"
#include "functions/function_graph.h"
#include "points/entry/recursion.h"

enum {
	/* Only a small function does without a prologue, so that a loop can start at its entry. */
	MOST_BYTES_WITHOUT_PROLOGUE = 512,
};

/* Go grows a stack that is too small, and then starts the function again. */
static struct dwfind_error *grows_stack(const struct flow_graph *graph, uint32_t node, bool *grows)
{
	const struct flow_node *nodes = graph->nodes.items;
	while (!is_branch_or_call(&nodes[node]) && nodes[node].falls_through)
		node++;
	struct instruction call;
	TRY(flow_instruction(graph, node, &call));
	*grows = call.callee && starts_with(call.callee, "runtime.morestack");
	return NULL;
}

static struct dwfind_error *heed_loop(const struct flow_graph *graph, struct site *entry)
{
	uint32_t start = flow_node_at(graph, entry->address), after = start;
	if (start == NO_NODE || !flow_heads_loop(graph, start))
		return NULL;
	const struct flow_node *nodes = graph->nodes.items;
	bool is_check = true;
	for (uint32_t node = start; is_check && nodes[node].falls_through; node++) {
		if (!is_branch_or_call(&nodes[node]))
			continue;
		is_check = nodes[node].taken != NO_NODE;
		if (is_check)
			TRY(grows_stack(graph, nodes[node].taken, &is_check));
		if (is_check)
			after = node + 1;
	}
	if (after != start) {
		entry->address = graph->nodes.items[after].address;
		entry->chosen_by = "the first instruction after the check of the stack's size";
	} else {
		entry->doubt = "the function jumps back to its first instruction, so the site also "
			       "fires for each round of that loop";
	}
	return NULL;
}

/* A kernel's functions start with a call or a no-op for ftrace. */
static bool may_loop_to_entry(struct image *image, const struct function_tree *tree, uint64_t size)
{
	return image_kind(image) == IMAGE_PROGRAM &&
	       (size <= MOST_BYTES_WITHOUT_PROLOGUE || code_is_go(image, tree));
}

struct dwfind_error *entry_heed_loops(const struct host *host, struct site *entry)
{
	const struct function_graph *graph = NULL;
	if (may_loop_to_entry(debuginfo_image(host->tree->unit->info), host->tree, host_size(host)))
		TRY(function_graph(host->tree, host->die, &graph));
	if (graph)
		TRY(heed_loop(&graph->flow, entry));
	return entry->doubt ? NULL : host_recursion_doubt(host, &entry->doubt);
}

struct dwfind_error *symbol_entry_heed_loops(struct image *image, struct site *entry)
{
	const struct symbol *symbol = entry->instance->symbol;
	if (!may_loop_to_entry(image, NULL, symbol->size))
		return NULL;
	AUTO_FLOW_GRAPH struct flow_graph graph = {0};
	TRY(flow_graph_read_symbol(image, symbol, &graph));
	return heed_loop(&graph, entry);
}
