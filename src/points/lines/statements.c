#include "points/lines/statements.h"

#include "points/lines/line_starts.h"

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
	return VECTOR_PUSH(sites, (struct site){
					  .file = at->file,
					  .line = at->row->line,
					  .address = at->row->address,
					  .view = at->row->view,
					  .tree = at->die ? at->tree : NULL,
					  .die = at->die,
					  .instance = at->instance,
					  .chosen_by = "a statement row of the line table",
					  .doubt = doubt,
				  });
}

/* Of markers, only those of the line's first statement can start it. One to an address will do. */
static void keep_possible_starts(struct line *line, bool are_markers)
{
	uint32_t first_column = UINT32_MAX;
	VECTOR_FOREACH(at, line)
		if (at->row->column < first_column)
			first_column = at->row->column;
	size_t kept = 0;
	VECTOR_FOREACH(at, line)
		if ((!are_markers || at->row->column == first_column) &&
		    (kept == 0 || at->row->address != line->items[kept - 1].row->address))
			line->items[kept++] = *at;
	line->count = kept;
}

static void line_rows_release(struct line_rows *rows)
{
	vector_release(&rows->nodes);
}

static struct dwfind_error *add_starts(const struct function_graph *graph, struct line line,
				       bool are_markers, site_list *sites)
{
	const struct owned_row *first = line.items;
	struct identity identity;
	TRY(function_identify(first->tree, first->die, &identity));
	CLEANUP(line_rows_release)
	struct line_rows rows = {first->row->file, first->row->line, identity.decl_line,
				 .are_markers = are_markers};
	VECTOR_FOREACH(at, &line)
		TRY(VECTOR_PUSH(&rows.nodes, flow_node_at(&graph->flow, at->row->address)));
	AUTO_FREE enum row_role *roles = calloc(line.count, sizeof(*roles));
	TRY_ALLOC(roles);
	TRY(line_row_roles(graph, &rows, roles));
	const char *doubt = "control can come here from another site of the line";
	for (size_t i = 0; i < line.count; i++)
		if (roles[i] != ROW_RESUMES)
			TRY(add_site(&line.items[i], roles[i] == ROW_MAY_RESUME ? doubt : NULL,
				     sites));
	return NULL;
}

static struct dwfind_error *add_line(struct line line, site_list *sites)
{
	const struct owned_row *first = line.items;
	bool are_markers = line.count > 1 && marks_statements(first->tree);
	keep_possible_starts(&line, are_markers);
	if (line.count == 1)
		return add_site(first, NULL, sites);
	const struct function_graph *graph = NULL;
	if (first->die)
		TRY(function_graph(first->tree, function_outermost(first->tree, first->die),
				   &graph));
	if (graph)
		return add_starts(graph, line, are_markers, sites);
	const char *doubt = "the line has code in several places, and the ways between them were "
			    "not traced";
	for (size_t i = 0; i < (are_markers ? line.count : 1); i++)
		TRY(add_site(&line.items[i], doubt, sites));
	return NULL;
}

struct dwfind_error *statements_to_sites(owned_row_list *statements, site_list *sites)
{
	VECTOR_SORT(statements, by_line_and_address);
	for (size_t first = 0, end = 0; first < statements->count; first = end) {
		while (end < statements->count &&
		       by_line_of_copy(&statements->items[first], &statements->items[end]) == 0)
			end++;
		TRY(add_line((struct line){&statements->items[first], end - first}, sites));
	}
	return NULL;
}
