/* Many functions are inlined into one, so each is decoded once for the image. */
#include "functions/function_graph.h"

#include "base/map.h"
#include "base/parallel.h"
#include "base/symbol_spelling.h"
#include "functions/function_lists.h"
#include "functions/rows.h"

static uint32_t rows_at(const struct line_table *lines, const struct line_row *last,
			uint64_t address)
{
	size_t earlier = (size_t)(last - lines->rows.items);
	uint32_t count = 0;
	while (count <= earlier && count <= last->view && (last - count)->address == address)
		count++;
	return count;
}

static struct dwfind_error *attach_rows(const struct function_tree *tree,
					const struct function_die *die,
					struct function_graph *graph)
{
	const struct line_table *lines;
	TRY(unit_lines(tree->unit, &lines));
	TRY_ALLOC(graph->rows = calloc(graph->flow.nodes.count, sizeof(*graph->rows)));
	const struct line_row *row = NULL;
	uint64_t end = 0;
	for (size_t node = 0; node < graph->flow.nodes.count; node++) {
		uint64_t address = graph->flow.nodes.items[node].address;
		/* Most instructions lie under the row of the one before. */
		if (row && row + 1 < lines->rows.items + lines->rows.count && address == end &&
		    row[1].address > address) {
			graph->rows[node].row = row;
		} else {
			TRY(function_row_at((struct function_ref){tree, die}, address, &row));
			graph->rows[node] =
				(struct node_rows){row, row ? rows_at(lines, row, address) : 0};
		}
		end = address + graph->flow.nodes.items[node].size;
	}
	return NULL;
}

static struct dwfind_error *graph_read(const struct function_tree *tree,
				       const struct function_die *die, struct function_graph *graph)
{
	const function_name_list *never_return;
	TRY(unit_noreturn_names(tree->unit, &never_return));
	struct function_code code = {.ranges = function_ranges(tree, die),
				     .never_return = {never_return->items, never_return->count}};
	if (code.ranges.count == 0)
		return NULL;
	code.entry = code.ranges.items[0].low;
	TRY(flow_graph_read(debuginfo_image(tree->unit->info), &code, &graph->flow));
	return graph->flow.nodes.count > 0 ? attach_rows(tree, die, graph) : NULL;
}

static void graph_free(struct function_graph **graph)
{
	if (!*graph)
		return;
	flow_graph_release(&(*graph)->flow);
	free((*graph)->rows);
	free(TAKE(*graph));
}

/* An image's graphs by DIE. One with no nodes records a refusal. */
struct graphs {
	pthread_mutex_t lock;
	struct map by_die;
};

static struct dwfind_error *graphs_create(struct image *image, void **value)
{
	(void)image;
	struct graphs *graphs = calloc(1, sizeof(*graphs));
	TRY_ALLOC(graphs);
	pthread_mutex_init(&graphs->lock, NULL);
	*value = graphs;
	return NULL;
}

static void graphs_destroy(void *value)
{
	struct graphs *graphs = value;
	for (size_t i = 0; i < graphs->by_die.capacity; i++) {
		struct function_graph *graph = graphs->by_die.slots[i].value;
		graph_free(&graph);
	}
	map_release(&graphs->by_die);
	pthread_mutex_destroy(&graphs->lock);
	free(graphs);
}

static const struct function_graph *graphs_find(struct graphs *graphs, die_id id)
{
	HOLD_LOCK(&graphs->lock);
	return map_get(&graphs->by_die, id);
}

static struct dwfind_error *graphs_add(struct graphs *graphs, const struct function_tree *tree,
				       const struct function_die *die)
{
	CLEANUP(graph_free) struct function_graph *graph = calloc(1, sizeof(*graph));
	TRY_ALLOC(graph);
	TRY(graph_read(tree, die, graph));
	HOLD_LOCK(&graphs->lock);
	if (!map_get(&graphs->by_die, die->id)) {
		TRY(map_put(&graphs->by_die, die->id, graph));
		graph = NULL;
	}
	return NULL;
}

struct dwfind_error *function_graph(const struct function_tree *tree,
				    const struct function_die *die,
				    const struct function_graph **graph)
{
	static const struct image_extra kind = {graphs_create, graphs_destroy};
	void *graphs;
	TRY(image_extra(debuginfo_image(tree->unit->info), &kind, &graphs));
	if (!graphs_find(graphs, die->id))
		TRY(graphs_add(graphs, tree, die));
	const struct function_graph *found = graphs_find(graphs, die->id);
	*graph = found->flow.nodes.count > 0 ? found : NULL;
	return NULL;
}

struct dwfind_error *symbol_graph_read(struct image *image, const struct symbol *symbol,
				       struct flow_graph *graph)
{
	TRY(flow_graph_read_symbol(image, symbol, graph));
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	const struct symbol *cold = NULL;
	VECTOR_FOREACH(node, &graph->nodes) {
		const struct symbol *other =
			node->exit == EXIT_UNKNOWN ? symbol_holding(symbols, node->target) : NULL;
		if (other && is_cold_symbol(other->name) && starts_with(other->name, symbol->name))
			cold = other;
	}
	if (!cold)
		return NULL;
	flow_graph_release(graph);
	struct range ranges[] = {{symbol->address, symbol->address + symbol->size},
				 {cold->address, cold->address + cold->size}};
	return flow_graph_read(image,
			       &(struct function_code){.ranges = {ranges, COUNT_OF(ranges)},
						       .entry = symbol->address},
			       graph);
}

const struct function_die *function_child_holding(const struct function_tree *tree,
						  const struct function_die *die, uint64_t address)
{
	const struct function_die *all = tree->functions.items;
	for (const struct function_die *child = die + 1; child < all + die->end;
	     child = all + child->end)
		if (child->is_inlined && function_holds(tree, child, address))
			return child;
	return NULL;
}

uint32_t node_line_in(const struct function_graph *graph, uint32_t node, struct function_ref copy,
		      const struct source_file *file)
{
	uint64_t address = graph->flow.nodes.items[node].address;
	const struct line_row *row = graph->rows[node].row;
	const struct function_die *callee = function_child_holding(copy.tree, copy.die, address);
	if (callee)
		return unit_file(copy.tree->unit, callee->call_file) == file ? callee->call_line
									     : 0;
	bool is_own = row && function_holds(copy.tree, copy.die, address) &&
		      unit_file(copy.tree->unit, row->file) == file;
	return is_own ? row->line : 0;
}
