#include "points/entry/entry_loops.h"

#include "functions/function_graph.h"

enum {
	/* Only a small function does without a prologue, so that a loop can start at its entry. */
	MOST_BYTES_WITHOUT_PROLOGUE = 512,
};

static const char jumps_back[] = "the function jumps back to its first instruction, so the site "
				 "also fires for each round of that loop";

static const struct line_row *first_statement(struct line_span rows)
{
	const struct line_row *brace = rows.items;
	VECTOR_FOREACH(row, &rows)
		if (row->is_statement && row->file == brace->file &&
		    (row->line > brace->line ||
		     (row->line == brace->line && row->column > brace->column)))
			return row;
	return NULL;
}

static bool is_amid_loop(const struct flow_graph *graph, uint32_t node)
{
	const struct flow_node *nodes = graph->nodes.items;
	for (uint32_t last = 0; last < graph->nodes.count; last++)
		FOREACH_SUCCESSOR(head, graph, last)
			if (nodes[*head].rank <= nodes[node].rank &&
			    nodes[node].rank <= nodes[last].rank)
				return true;
	return false;
}

/* GCC leaves the marker of the first statement at the entry, and nowhere else, unless it recurs. */
static struct dwfind_error *repeats_first_statement(const struct host *host, bool *repeats)
{
	const struct line_table *lines;
	TRY(unit_lines(host->tree->unit, &lines));
	struct range range = host->ranges.items[0];
	struct line_span rows = line_rows_between(lines, range.low, range.high);
	const struct line_row *first = first_statement(rows), *last = NULL;
	VECTOR_FOREACH(row, &rows)
		if (first && row->is_statement && row->file == first->file &&
		    row->line == first->line && row->column == first->column)
			last = row;
	const struct function_graph *graph = NULL;
	if (last && last->address != range.low)
		TRY(function_graph(host->tree, host->die, &graph));
	uint32_t node = graph ? flow_node_at(&graph->flow, last->address) : NO_INDEX;
	*repeats = node != NO_INDEX && is_amid_loop(&graph->flow, node);
	return NULL;
}

struct dwfind_error *entry_loop_doubt(const struct host *host, const char **doubt)
{
	*doubt = NULL;
	if (host->die->range_count == 0)
		return NULL;
	/* A kernel's functions start with a call or a no-op for ftrace. */
	const struct function_graph *graph = NULL;
	if (host_size(host) <= MOST_BYTES_WITHOUT_PROLOGUE &&
	    image_kind(debuginfo_image(host->tree->unit->info)) == IMAGE_PROGRAM)
		TRY(function_graph(host->tree, host->die, &graph));
	if (graph && flow_heads_loop(&graph->flow, graph->flow.entry)) {
		*doubt = jumps_back;
		return NULL;
	}
	bool repeats = false;
	/* A copy inlined into itself has a first statement of its own. */
	if (host->instances.count == 1 && marks_statements(host->tree))
		TRY(repeats_first_statement(host, &repeats));
	if (repeats)
		*doubt = "the function loops back to its first statement; if those were calls of "
			 "itself, the site misses them";
	return NULL;
}

const char *symbol_loop_doubt(struct image *image, const struct symbol *symbol)
{
	if (symbol->size > MOST_BYTES_WITHOUT_PROLOGUE || image_kind(image) != IMAGE_PROGRAM)
		return NULL;
	struct range code = {symbol->address + symbol->local_entry, symbol->address + symbol->size};
	AUTO_CODE_READER struct code_reader reader = {0};
	AUTO_ERROR struct dwfind_error *error = code_reader_open(&reader, image, code, DECODE_FLOW);
	const struct instruction *next = &reader.instruction;
	while (!error && code_reader_next(&reader))
		if (next->has_target && next->target == code.low && next->flow != FLOW_CALL)
			return jumps_back;
	return NULL;
}
