#include "points/entry/recursion.h"

#include "code/dominators.h"
#include "functions/function_graph.h"
#include "points/clues.h"
#include "source/statement_graph.h"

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

/* Whether the last row with the place of `first` lies in a loop. */
static struct dwfind_error *runs_in_loop(const struct host *host, struct line_span rows,
					 const struct line_row *first, bool *runs)
{
	const struct line_row *last = first;
	VECTOR_FOREACH(row, &rows)
		if (row->is_statement && row->file == first->file && row->line == first->line &&
		    row->column == first->column)
			last = row;
	const struct function_graph *graph = NULL;
	if (last->address != host->ranges.items[0].low)
		TRY(function_graph(host->tree, host->die, &graph));
	uint32_t node = graph ? flow_node_at(&graph->flow, last->address) : NO_NODE;
	const struct loop_place *loops = NULL;
	if (node != NO_NODE)
		TRY(flow_loops(&graph->flow, &loops));
	*runs = loops && loops[node].header != NO_NODE;
	return NULL;
}

/* In C++, each round of a `for` has the place of the keyword, and its test follows on that line. */
static bool opens_loop(struct line_span rows, const struct line_row *first)
{
	const struct line_row *next = first + 1;
	return next < rows.items + rows.count && next->is_statement &&
	       next->address == first->address && next->line == first->line;
}

/* Whether the source runs a row's statement at most once in a call: no loop's end leads above it.
 */
static struct dwfind_error *is_written_once(struct function_text text, const struct line_row *row,
					    bool *is)
{
	CLEANUP(statement_graph_release) struct statement_graph graph = {0};
	TRY(statement_graph_read(text.source, text.body, (struct line_set){0}, &graph));
	uint32_t own = graph.statements.count ? statement_at(&graph, row->line, row->column)
					      : NO_STATEMENT;
	*is = own != NO_STATEMENT && own > FUNCTION_END &&
	      graph.statements.items[own].kind != STATEMENT_LOOP_START;
	for (uint32_t i = own; *is && i < graph.statements.count; i++)
		VECTOR_FOREACH(next, &graph.statements.items[i].successors)
			*is &= *next == FUNCTION_END || *next > own;
	return NULL;
}

/*
 * GCC leaves the row of the first statement at the entry, and nowhere else, unless it recurs. With
 * other compilers, only the source tells that from a loop of the function's own.
 */
static struct dwfind_error *repeats_first_statement(const struct host *host, bool *repeats)
{
	const struct line_table *lines;
	TRY(unit_lines(host->tree->unit, &lines));
	struct range range = host->ranges.items[0];
	struct line_span rows = line_rows_between(lines, range.low, range.high);
	const struct line_row *first = first_statement(rows);
	if (!first)
		return NULL;
	if (marks_statements(host->tree))
		return opens_loop(rows, first) ? NULL : runs_in_loop(host, rows, first, repeats);
	const struct source_file *file = host->definition->file;
	bool runs = false;
	if (file && lines_need_source(file) && unit_file(host->tree->unit, first->file) == file)
		TRY(runs_in_loop(host, rows, first, &runs));
	struct function_text text = {0};
	if (runs)
		TRY(definition_text(debuginfo_image(host->tree->unit->info), host->definition,
				    &text));
	return text.body ? is_written_once(text, first, repeats) : NULL;
}

struct dwfind_error *host_recursion_doubt(const struct host *host, const char **doubt)
{
	bool repeats = false;
	/* A copy inlined into itself has a first statement of its own. */
	if (host->die->range_count > 0 && host->instances.count == 1)
		TRY(repeats_first_statement(host, &repeats));
	*doubt = repeats ? "the function loops back to its first statement; if those were calls of "
			   "itself, the site misses them"
			 : NULL;
	return NULL;
}
