#include "points/lines/line_starts.h"

enum {
	IS_SITE = 1 << 0,
	IS_SEEN = 1 << 1,
};

struct search {
	const struct flow_graph *graph;
	const struct node_rows *node_rows;
	const struct line_rows *rows;
	uint8_t *marks;
	node_list walk; /* It has room for all nodes. */
};

static void search_release(struct search *search)
{
	free(search->marks);
	vector_release(&search->walk);
}

static bool is_on_line(const struct search *search, uint32_t node)
{
	const struct line_row *row = search->node_rows[node].row;
	return row && row->line == search->rows->line;
}

static uint32_t column_of(const struct search *search, uint32_t node)
{
	const struct line_row *row = search->node_rows[node].row;
	return row ? row->column : 0;
}

/* The line of a `for` or a `while` is reached once, however often its loop goes round. */
static bool drives_loop(const struct search *search)
{
	const struct flow_graph *graph = search->graph;
	VECTOR_FOREACH(row, &search->rows->nodes)
		for (uint32_t node = *row; node < graph->nodes.count && is_on_line(search, node);
		     node++)
			FOREACH_SUCCESSOR(next, graph, node)
				if (flow_closes_loop(graph, node, *next))
					return true;
	return false;
}

static void add_sources(struct search *search, uint32_t node)
{
	FOREACH_PREDECESSOR(source, search->graph, node) {
		if (search->marks[*source] & IS_SEEN ||
		    flow_closes_loop(search->graph, *source, node))
			continue;
		search->marks[*source] |= IS_SEEN;
		search->walk.items[search->walk.count++] = *source;
	}
}

/* Walks back from a row as far as the line's sites. */
static void walk_back(struct search *search, uint32_t row)
{
	VECTOR_FOREACH(node, &search->walk)
		search->marks[*node] &= (uint8_t)~IS_SEEN;
	search->walk.count = 0;
	add_sources(search, row);
	for (size_t i = 0; i < search->walk.count; i++)
		if (!(search->marks[search->walk.items[i]] & IS_SITE))
			add_sources(search, search->walk.items[i]);
}

/* Whether an earlier line of the same function has a statement row at a node. */
static bool starts_earlier_line(const struct search *search, uint32_t node)
{
	const struct line_rows *rows = search->rows;
	const struct node_rows *at = &search->node_rows[node];
	for (unsigned back = 0; back < at->count; back++) {
		const struct line_row *row = at->row - back;
		if (row->is_statement && row->file == rows->file && row->line < rows->line &&
		    row->line >= rows->decl_line)
			return true;
	}
	return false;
}

/* What lies on the ways to a row, back to the sites before it. */
struct past {
	bool has_entry; /* The function's: that way passes no site. */
	bool has_site;
	bool has_twin; /* A site with the row's own column. */
	bool has_earlier_line;
	bool has_branch;
	bool has_own_anchor;
};

static struct past past_of(struct search *search, uint32_t row)
{
	struct past past = {
		.has_earlier_line = starts_earlier_line(search, row),
	};
	walk_back(search, row);
	VECTOR_FOREACH(at, &search->walk) {
		const struct flow_node *node = &search->graph->nodes.items[*at];
		bool is_site = search->marks[*at] & IS_SITE;
		past.has_entry |= !is_site && *at == search->graph->entry;
		past.has_site |= is_site;
		past.has_twin |= is_site && column_of(search, *at) == column_of(search, row);
		past.has_earlier_line |= !is_site && starts_earlier_line(search, *at);
		past.has_branch |= node->flow == FLOW_BRANCH;
		past.has_own_anchor |= is_branch_or_call(node) && is_on_line(search, *at);
	}
	return past;
}

/* Whether the line has a branch or a call from a row on, before the code turns to another line. */
static bool leads_to_anchor(const struct search *search, uint32_t node)
{
	for (; node < search->graph->nodes.count && is_on_line(search, node); node++)
		if (is_branch_or_call(&search->graph->nodes.items[node]))
			return true;
	return false;
}

/* The next round of an unrolled loop comes by way of an earlier line. */
static enum row_role role_after_site(struct search *search, uint32_t row, struct past past)
{
	if (search->rows->are_per_statement)
		return past.has_earlier_line ? ROW_STARTS : ROW_RESUMES;
	if (search->rows->are_unmarked)
		return ROW_RESUMES;
	bool is_repeat = past.has_twin && past.has_earlier_line;
	if (is_repeat && past.has_own_anchor && leads_to_anchor(search, row))
		return ROW_STARTS;
	return is_repeat && past.has_branch && !past.has_own_anchor ? ROW_MAY_RESUME : ROW_RESUMES;
}

static enum row_role role_of(struct search *search, uint32_t row, bool is_loop_line)
{
	struct past past = past_of(search, row);
	if (!past.has_site)
		return ROW_STARTS;
	enum row_role role = is_loop_line ? ROW_RESUMES : role_after_site(search, row, past);
	return role == ROW_RESUMES && past.has_entry ? ROW_MAY_RESUME : role;
}

struct ranked_row {
	uint32_t rank;
	uint32_t index;
};

static int by_rank(const void *left, const void *right)
{
	const struct ranked_row *a = left;
	const struct ranked_row *b = right;
	return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->index, b->index);
}

struct dwfind_error *line_row_roles(const struct function_graph *function,
				    const struct line_rows *rows, enum row_role *roles)
{
	const struct flow_graph *graph = &function->flow;
	AUTO_VECTOR VECTOR(struct ranked_row) ranked = {0};
	for (uint32_t i = 0; i < rows->nodes.count; i++) {
		uint32_t node = rows->nodes.items[i];
		roles[i] = ROW_RESUMES;
		if (node != NO_INDEX && !graph->nodes.items[node].is_padding)
			TRY(VECTOR_PUSH(&ranked,
					(struct ranked_row){graph->nodes.items[node].rank, i}));
	}
	VECTOR_SORT(&ranked, by_rank);
	CLEANUP(search_release) struct search search = {graph, function->rows, rows, .walk = {0}};
	TRY_ALLOC(search.marks = calloc(graph->nodes.count, sizeof(*search.marks)));
	TRY(VECTOR_RESERVE(&search.walk, graph->nodes.count));
	bool is_loop_line = !rows->are_per_statement && drives_loop(&search);
	VECTOR_FOREACH(at, &ranked) {
		uint32_t node = rows->nodes.items[at->index];
		if (search.marks[node] & IS_SITE)
			continue;
		roles[at->index] =
			at == ranked.items ? ROW_STARTS : role_of(&search, node, is_loop_line);
		if (roles[at->index] != ROW_RESUMES)
			search.marks[node] |= IS_SITE;
	}
	if (ranked.count == 0)
		roles[0] = ROW_STARTS;
	return NULL;
}
