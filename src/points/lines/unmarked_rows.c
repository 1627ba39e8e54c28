#include "points/lines/unmarked_rows.h"

#include "code/dominators.h"

static bool is_on_line(const struct function_graph *graph, const struct line_rows *rows,
		       uint32_t node)
{
	const struct line_row *row = graph->rows[node].row;
	return row && row->line == rows->line && row->file == rows->file;
}

/* An exclusive or is how a register gets 0. */
static bool only_moves(const struct flow_node *node)
{
	return node->flow == FLOW_NOP ||
	       (node->flow == FLOW_PLAIN &&
		(node->operation == OPERATION_MOVE || node->operation == OPERATION_XOR));
}

/* The join that nothing but the line's moves lead to from `node`, or NO_NODE. */
static uint32_t join_after_moves(const struct function_graph *graph, const struct line_rows *rows,
				 uint32_t node)
{
	const struct flow_graph *flow = &graph->flow;
	while (node != NO_NODE && is_on_line(graph, rows, node)) {
		const struct flow_node *at = &flow->nodes.items[node];
		uint32_t next = at->flow == FLOW_JUMP		      ? at->taken
				: only_moves(at) && at->falls_through ? node + 1
								      : NO_NODE;
		if (next == NO_NODE || neighbours(&flow->predecessors, next).count > 1)
			return next;
		node = next > node ? next : NO_NODE;
	}
	return NO_NODE;
}

/* Where the line's own code starts. The head of a loop would stand for each round. */
static uint32_t own_start(const struct function_graph *graph, const struct line_rows *rows,
			  uint32_t node)
{
	uint32_t join = join_after_moves(graph, rows, node);
	if (join == NO_NODE)
		return node;
	if (!is_on_line(graph, rows, join))
		return NO_INDEX;
	return flow_heads_loop(&graph->flow, join) ? node : join;
}

void pass_moves_before_joins(const struct function_graph *graph, struct line_rows *rows)
{
	bool has_own_code = false;
	VECTOR_FOREACH(node, &rows->nodes)
		has_own_code |= own_start(graph, rows, *node) != NO_INDEX;
	VECTOR_FOREACH(node, &rows->nodes)
		if (has_own_code)
			*node = own_start(graph, rows, *node);
}
