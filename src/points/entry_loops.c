#include "points/entry_loops.h"

#include "points/flow_graph.h"
#include "points/statements.h"

enum {
	/* Only a small function does without a prologue, so that a loop can start at its entry. */
	MOST_BYTES_WITHOUT_PROLOGUE = 512,
};

/* The marker of the function's first statement. GCC leaves it at the entry unless it is in a loop.
 */
static const struct line_row *first_statement(const struct line_table *lines, struct range range)
{
	struct line_span rows = line_rows_between(lines, range.low, range.high);
	VECTOR_FOREACH(row, &rows)
		if (row->is_statement && row->file == rows.items->file &&
		    (row->line > rows.items->line ||
		     (row->line == rows.items->line && row->column > rows.items->column)))
			return row;
	return NULL;
}

struct dwfind_error *entry_loop_doubt(const struct host *host, const char **doubt)
{
	*doubt = NULL;
	if (host->die->range_count == 0)
		return NULL;
	struct range range = host->ranges.items[0];
	uint64_t start = range.low;
	if (marks_statements(host->tree)) {
		const struct line_table *lines;
		TRY(unit_lines(host->tree->unit, &lines));
		const struct line_row *row = first_statement(lines, range);
		start = row ? row->address : start;
	}
	/* A kernel's functions start with a call or a no-op for ftrace. */
	bool may_lack_prologue =
		host_size(host) <= MOST_BYTES_WITHOUT_PROLOGUE &&
		image_kind(debuginfo_image(host->tree->unit->info)) == IMAGE_PROGRAM;
	const struct flow_graph *graph = NULL;
	if (start != range.low || may_lack_prologue)
		TRY(function_flow_graph(host->tree, host->die, &graph));
	if (!graph)
		return NULL;
	uint32_t node = flow_node_at(graph, start);
	if (flow_heads_loop(graph, graph->entry))
		*doubt = "the function jumps back to its first instruction, so the site also fires "
			 "for each round of that loop";
	else if (node != NO_INDEX && flow_heads_loop(graph, node))
		*doubt = "the function jumps back to its first statement; if those are calls of "
			 "itself that became a loop, the site misses them";
	return NULL;
}
