#include "points/lines/row_sites.h"

#include "points/entry/inlined_entries.h"
#include "points/lines/line_starts.h"
#include "points/lines/unmarked_rows.h"

#include <dwarf.h>

static int by_line_of_copy(const struct owned_row *a, const struct owned_row *b)
{
	if (a->die != b->die)
		return ORDER((uintptr_t)a->die, (uintptr_t)b->die);
	if (a->file != b->file)
		return ORDER((uintptr_t)a->file, (uintptr_t)b->file);
	return ORDER(a->row->line, b->row->line);
}

static int by_line_and_address(const void *left, const void *right)
{
	const struct owned_row *a = left;
	const struct owned_row *b = right;
	int order = by_line_of_copy(a, b);
	if (order == 0)
		order = ORDER(a->row->address, b->row->address);
	return order != 0 ? order : ORDER(a->row->view, b->row->view);
}

/* The rows that one copy has for one line, by address. */
struct line {
	struct owned_row *items;
	size_t count;
};

static struct dwfind_error *add_site(const struct owned_row *at, const char *doubt,
				     site_list *sites)
{
	return VECTOR_PUSH(
		sites, (struct site){
			       .file = at->file,
			       .line = at->row->line,
			       .address = at->row->address,
			       .view = at->row->view,
			       .tree = at->die ? at->tree : NULL,
			       .die = at->die,
			       .instance = at->instance,
			       .chosen_by = at->row->is_statement
						    ? "a statement row of the line table"
						    : "a row in code that only one branch leads to",
			       .doubt = doubt,
		       });
}

/* Where each statement has a row, only the line's first can start it. One per address is kept. */
static void keep_possible_starts(struct line *line, bool are_per_statement)
{
	uint32_t first_column = UINT32_MAX;
	VECTOR_FOREACH(at, line)
		if (at->row->column < first_column)
			first_column = at->row->column;
	size_t kept = 0;
	VECTOR_FOREACH(at, line)
		if ((!are_per_statement || at->row->column == first_column) &&
		    (kept == 0 || at->row->address != line->items[kept - 1].row->address))
			line->items[kept++] = *at;
	line->count = kept;
}

static void line_rows_release(struct line_rows *rows)
{
	vector_release(&rows->nodes);
}

static struct dwfind_error *add_starts(const struct function_graph *graph, struct line line,
				       bool are_per_statement, site_list *sites)
{
	const struct owned_row *first = line.items;
	struct identity identity;
	TRY(function_identify(first->tree, first->die, &identity));
	CLEANUP(line_rows_release)
	struct line_rows rows = {first->row->file, first->row->line, identity.decl_line,
				 .are_per_statement = are_per_statement,
				 .are_unmarked = first->tree->unit->go};
	VECTOR_FOREACH(at, &line)
		TRY(VECTOR_PUSH(&rows.nodes, flow_node_at(&graph->flow, at->row->address)));
	if (rows.are_unmarked)
		pass_moves_before_joins(graph, &rows);
	AUTO_FREE enum row_role *roles = calloc(line.count + 1, sizeof(*roles));
	TRY_ALLOC(roles);
	TRY(line_row_roles(graph, &rows, roles));
	const char *doubt = "control can come here from another site of the line";
	for (size_t i = 0; i < line.count; i++) {
		if (roles[i] == ROW_RESUMES)
			continue;
		TRY(add_site(&line.items[i], roles[i] == ROW_MAY_RESUME ? doubt : NULL, sites));
		if (rows.are_unmarked && rows.nodes.items[i] != NO_INDEX)
			sites->items[sites->count - 1].address =
				graph->flow.nodes.items[rows.nodes.items[i]].address;
	}
	return NULL;
}

static struct dwfind_error *add_line(struct line line, site_list *sites)
{
	const struct owned_row *first = line.items;
	bool are_per_statement = line.count > 1 && marks_statements(first->tree);
	keep_possible_starts(&line, are_per_statement);
	if (line.count <= 1 && !(first->die && first->tree->unit->go))
		return add_site(first, NULL, sites);
	const struct function_graph *graph = NULL;
	if (first->die)
		TRY(function_graph(first->tree, function_outermost(first->tree, first->die),
				   &graph));
	if (graph)
		return add_starts(graph, line, are_per_statement, sites);
	const char *doubt = line.count > 1 ? "the line has code in several places, and the ways "
					     "between them were not traced"
					   : NULL;
	for (size_t i = 0; i < (are_per_statement ? line.count : 1); i++)
		TRY(add_site(&line.items[i], doubt, sites));
	return NULL;
}

struct dwfind_error *rows_to_sites(owned_row_list *rows, site_list *sites)
{
	VECTOR_SORT(rows, by_line_and_address);
	for (size_t first = 0, end = 0; first < rows->count; first = end) {
		while (end < rows->count &&
		       by_line_of_copy(&rows->items[first], &rows->items[end]) == 0)
			end++;
		TRY(add_line((struct line){&rows->items[first], end - first}, sites));
	}
	return NULL;
}

/* The declaration line stands for the entry, and so takes the place of the opening brace. */
static bool is_entry_row(const struct definition *definition, const struct owned_row *at)
{
	const struct line_row *row = at->row;
	const struct instance *instance = at->instance;
	if (row->line == definition->decl_line)
		return true;
	/* Go has no row for the brace, so the first may be a statement's. */
	return instance->tree->language != DW_LANG_Go && !instance->die->is_inlined &&
	       row->address == instance->entry && row->view == 0 && !row->ends_prologue;
}

/*
 * A row that is no statement may have been hoisted above a branch, or merged with those of other
 * lines. It is neither if it starts one way out of a branch, and that way has no other.
 */
static struct dwfind_error *starts_own_block(const struct host *host, const struct line_row *row,
					     bool *starts)
{
	const struct function_graph *graph;
	TRY(function_graph(host->tree, host->die, &graph));
	uint32_t node = graph ? flow_node_at(&graph->flow, row->address) : NO_NODE;
	*starts = false;
	if (node == NO_NODE || graph->rows[node].row != row)
		return NULL;
	const struct flow_graph *flow = &graph->flow;
	struct node_span before = neighbours(&flow->predecessors, node);
	if (before.count != 1 || flow->nodes.items[before.items[0]].flow != FLOW_BRANCH)
		return NULL;
	while (flow->nodes.items[node].flow == FLOW_PLAIN &&
	       flow->nodes.items[node].falls_through &&
	       neighbours(&flow->predecessors, node + 1).count == 1)
		node++;
	*starts = flow->nodes.items[node].flow != FLOW_BRANCH;
	return NULL;
}

struct row_search {
	const struct host *host;
	struct line_choice choice;
	struct line_verdicts *verdicts;
	site_list *sites;
};

static bool is_open(const struct row_search *search, const struct function_die *copy, uint32_t line,
		    uint32_t column)
{
	struct line_choice choice = search->choice;
	return line >= choice.lines.first && line <= choice.lines.last &&
	       (!choice.column || column == choice.column) &&
	       line_verdict(search->verdicts, copy, line) != LINE_PLACED;
}

/* Closes the lines of the sites from `first` on. */
static struct dwfind_error *settle(const struct row_search *search, size_t first)
{
	site_list *sites = search->sites;
	for (size_t i = first; i < sites->count; i++)
		if (line_verdict(search->verdicts, sites->items[i].die, sites->items[i].line) ==
		    LINE_UNPLACED)
			sites->items[i].doubt =
				"the flow of control does not show that this code runs only "
				"with the line";
	for (size_t i = first; i < sites->count; i++)
		TRY(line_verdict_set(search->verdicts, sites->items[i].die, sites->items[i].line,
				     LINE_PLACED));
	return NULL;
}

static struct dwfind_error *add_rows(const struct row_search *search, enum row_choice kind)
{
	AUTO_VECTOR owned_row_list rows = {0};
	TRY(host_rows(search->host, search->choice.lines, kind, &rows));
	size_t kept = 0;
	VECTOR_FOREACH(at, &rows) {
		bool is_taken =
			is_open(search, at->die, at->row->line, at->row->column) &&
			(search->choice.column || !is_entry_row(search->host->definition, at));
		if (is_taken && !at->row->is_statement)
			TRY(starts_own_block(search->host, at->row, &is_taken));
		if (is_taken)
			rows.items[kept++] = *at;
	}
	rows.count = kept;
	size_t first = search->sites->count;
	TRY(rows_to_sites(&rows, search->sites));
	return settle(search, first);
}

static struct dwfind_error *add_inlined_call(const struct row_search *search,
					     const struct instance *caller,
					     const struct function_die *callee)
{
	const struct host *host = search->host;
	AUTO_ENTRIES struct entries entries = {0};
	TRY(inlined_call_entries(host, callee, &entries));
	size_t first = search->sites->count;
	VECTOR_FOREACH(entry, &entries.taken) {
		struct site site = {
			.file = host->definition->file,
			.line = callee->call_line,
			.address = entry->address,
			.view = entry->view,
			.tree = host->tree,
			.die = caller->die,
			.instance = caller,
			.chosen_by = "the entry of the function that the line calls, inlined",
			.doubt = entry->doubt,
		};
		TRY(VECTOR_PUSH(search->sites, site));
	}
	return settle(search, first);
}

/* A line that only calls an inlined function may have no row of its own. */
static struct dwfind_error *add_inlined_calls(const struct row_search *search,
					      const struct instance *instance)
{
	const struct definition *definition = search->host->definition;
	const struct function_tree *tree = instance->tree;
	const struct function_die *end = tree->functions.items + instance->die->end;
	for (const struct function_die *child = instance->die + 1; child < end;
	     child = tree->functions.items + child->end)
		if (child->is_inlined && (child->range_count > 0 || child->has_entry_pc) &&
		    child->call_line > definition->decl_line &&
		    is_open(search, instance->die, child->call_line, child->call_column) &&
		    unit_file(tree->unit, child->call_file) == definition->file)
			TRY(add_inlined_call(search, instance, child));
	return NULL;
}

struct dwfind_error *host_row_sites(const struct host *host, struct line_choice choice,
				    struct line_verdicts *verdicts, site_list *sites)
{
	struct row_search search = {host, choice, verdicts, sites};
	TRY(add_rows(&search, ROWS_STATEMENTS));
	VECTOR_FOREACH(instance, &host->instances)
		TRY(add_inlined_calls(&search, *instance));
	return verdicts->has_source ? NULL : add_rows(&search, ROWS_ALL);
}
