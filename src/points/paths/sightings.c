#include "points/paths/sightings.h"

#include "points/paths/joined_tests.h"

#include <sys/param.h>

static const struct {
	unsigned own;
	unsigned shared;
} WEIGHTS[] = {
	[SIGN_INSTRUCTION] = {3, 2},  [SIGN_STATEMENT_ROW] = {10, 5}, [SIGN_CALL] = {12, 6},
	[SIGN_BRANCH] = {12, 8},      [SIGN_ENTRY] = {100, 100},      [SIGN_EXIT] = {100, 100},
	[SIGN_HANDOVER] = {100, 100},
};

static const struct flow_node *node_of(const struct labelled_copy *copy, uint32_t node)
{
	return &copy->code->flow.nodes.items[node];
}

static bool calls_own_part(const struct labelled_copy *copy, uint32_t node)
{
	uint64_t target = node_of(copy, node)->target;
	const struct definition *definition = copy->host->definition;
	const struct instance *all = definition->instances.items;
	size_t at = PARTITION_POINT(i, definition->instances.count, all[i].entry < target);
	for (; at < definition->instances.count && all[at].entry == target; at++)
		if (all[at].kind == INSTANCE_CONTINUATION && all[at].symbol)
			return true;
	return false;
}

/* An endless loop with no branch in it would be a stretch with no end. */
static void cut_rings(struct labelled_copy *copy)
{
	const struct flow_graph *flow = &copy->code->flow;
	for (uint32_t node = 0; node < flow->nodes.count; node++) {
		uint32_t at = copy->nodes[node].next;
		if (at == NO_NODE || !flow_closes_loop(flow, node, at))
			continue;
		for (size_t steps = 0; at != NO_NODE && at != node && steps < flow->nodes.count;
		     steps++)
			at = copy->nodes[at].next;
		if (at == node) {
			copy->nodes[node].next = NO_NODE;
			copy->nodes[node].is_fork = true;
		}
	}
}

static void find_stretch_ends(struct labelled_copy *copy)
{
	struct node_label *all = copy->nodes;
	for (uint32_t node = (uint32_t)copy->code->flow.nodes.count; node-- > 0;) {
		uint32_t at = node;
		while (all[at].next != NO_NODE && at <= node)
			at = all[at].next;
		all[node].last = at > node ? all[at].last : at;
	}
}

static void find_block_ends(struct labelled_copy *copy)
{
	const struct flow_graph *flow = &copy->code->flow;
	for (uint32_t node = (uint32_t)flow->nodes.count; node-- > 0;) {
		uint32_t next = copy->nodes[node].next;
		bool goes_on = next == node + 1 && next != flow->entry &&
			       !node_of(copy, next)->is_orphan &&
			       neighbours(&flow->predecessors, next).count == 1;
		copy->nodes[node].block_end = goes_on ? copy->nodes[next].block_end : node;
	}
}

struct dwfind_error *labelled_copy_open(struct labelled_copy *copy)
{
	const struct flow_graph *flow = &copy->code->flow;
	TRY(unit_function_index(copy->host->tree->unit, &copy->index));
	TRY_ALLOC(copy->nodes = calloc(flow->nodes.count, sizeof(*copy->nodes)));
	TRY_ALLOC(copy->signs = malloc(copy->source->statements.count));
	for (uint32_t node = 0; node < flow->nodes.count; node++) {
		struct node_label *label = &copy->nodes[node];
		struct node_span next = neighbours(&flow->successors, node);
		label->is_fork = next.count > 1 || (next.count == 1 && node_of(copy, node)->exit);
		label->next = next.count == 1 && !label->is_fork ? next.items[0] : NO_NODE;
	}
	cut_rings(copy);
	find_stretch_ends(copy);
	find_block_ends(copy);
	for (uint32_t node = 0; node < flow->nodes.count && !copy->hands_over; node++)
		copy->hands_over =
			node_of(copy, node)->flow == FLOW_CALL && calls_own_part(copy, node);
	copy->end_node = (uint32_t)flow->nodes.count;
	return NULL;
}

bool is_inlined_part_of(const struct host *host, const struct function_die *part,
			const struct function_die *whole)
{
	if (!part->is_inlined || function_parent(host->tree, part) != whole)
		return false;
	struct instance_span all = host->instances;
	size_t at = PARTITION_POINT(i, all.count, all.items[i]->die < part);
	return at < all.count && all.items[at]->die == part &&
	       all.items[at]->kind == INSTANCE_CONTINUATION;
}

static uint32_t statement_in_file(const struct labelled_copy *copy, uint32_t file, uint32_t line,
				  uint32_t column)
{
	if (unit_file(copy->host->tree->unit, file) != copy->host->definition->file)
		return NO_STATEMENT;
	uint32_t found = statement_at(copy->source, line, column);
	if (found == NO_STATEMENT || found + 1 == copy->source->statements.count)
		return found;
	/* Clang gives the test of a `for` the place of the keyword. */
	const struct statement *start = &copy->source->statements.items[found];
	bool is_test = start->kind == STATEMENT_LOOP_START &&
		       start[1].kind == STATEMENT_LOOP_TEST &&
		       source_line(copy->source->source, line).start + column - 1 == start->start;
	return found + is_test;
}

/* The code of an inlined callee is part of the statement that calls it. */
static uint32_t statement_of(struct labelled_copy *copy, uint32_t node)
{
	const struct function_tree *tree = copy->host->tree;
	const struct function_die *own = copy->instance->die;
	uint32_t host = (uint32_t)(copy->host->die - tree->functions.items);
	const struct function_die *die =
		function_index_next(copy->index, node_of(copy, node)->address, &host);
	if (!die || die < own || die >= tree->functions.items + own->end)
		return own->is_inlined ? FUNCTION_END : NO_STATEMENT;
	const struct function_die *callee = NULL;
	for (; die != own && !is_inlined_part_of(copy->host, die, own);
	     die = function_parent(tree, die))
		callee = die;
	copy->nodes[node].is_callees = callee != NULL;
	if (callee)
		return statement_in_file(copy, callee->call_file, callee->call_line,
					 callee->call_column);
	const struct line_row *row = copy->code->rows[node].row;
	return row ? statement_in_file(copy, row->file, row->line, row->column) : NO_STATEMENT;
}

static enum sign sign_of(const struct labelled_copy *copy, uint32_t node)
{
	enum flow flow = node_of(copy, node)->flow;
	if (flow == FLOW_CALL)
		return calls_own_part(copy, node) ? SIGN_HANDOVER : SIGN_CALL;
	return flow == FLOW_BRANCH || flow == FLOW_INDIRECT_JUMP ? SIGN_BRANCH : SIGN_INSTRUCTION;
}

static int by_node_and_view(const void *left, const void *right)
{
	const struct statement_row *a = left;
	const struct statement_row *b = right;
	return a->node != b->node ? ORDER(a->node, b->node) : ORDER(a->row->view, b->row->view);
}

static struct dwfind_error *gather_rows(struct labelled_copy *copy, const owned_row_list *rows)
{
	const struct function_die *own = copy->instance->die;
	VECTOR_FOREACH(at, rows) {
		if (!at->row->is_statement ||
		    (at->die != own && !is_inlined_part_of(copy->host, at->die, own)))
			continue;
		struct statement_row start = {
			flow_node_at(&copy->code->flow, at->row->address),
			statement_at(copy->source, at->row->line, at->row->column),
			at->row,
		};
		if (start.node != NO_NODE && start.statement != NO_STATEMENT &&
		    start.statement != FUNCTION_END)
			TRY(VECTOR_PUSH(&copy->statement_rows, start));
	}
	VECTOR_SORT(&copy->statement_rows, by_node_and_view);
	for (size_t i = copy->statement_rows.count; i-- > 0;) {
		copy->nodes[copy->statement_rows.items[i].node].first_row = (uint32_t)i;
		copy->signs[copy->statement_rows.items[i].statement] |= 1 << SIGN_STATEMENT_ROW;
	}
	return NULL;
}

static void cover(struct labelled_copy *copy, uint32_t first, uint32_t end)
{
	copy->first_node = first < copy->first_node ? first : copy->first_node;
	copy->end_node = end > copy->end_node ? end : copy->end_node;
}

/* A case's result is often set before the test for it, and is then no sign that it runs. */
static bool is_above_its_switch(const struct labelled_copy *copy, uint32_t node)
{
	uint32_t own = copy->nodes[node].statement;
	while (sign_of(copy, node) == SIGN_INSTRUCTION && copy->nodes[node].next == node + 1 &&
	       neighbours(&copy->code->flow.predecessors, node + 1).count == 1)
		node++;
	uint32_t test = copy->nodes[node].statement;
	return sign_of(copy, node) == SIGN_BRANCH && test < own &&
	       copy->source->statements.items[test].kind == STATEMENT_SWITCH;
}

static void gather_signs(struct labelled_copy *copy)
{
	const struct flow_graph *flow = &copy->code->flow;
	VECTOR_FOREACH(range, &copy->instance->ranges)
		for (uint32_t node = flow_nodes_before(flow, range->low),
			      end = flow_nodes_before(flow, range->high);
		     node < end; node++) {
			uint32_t statement = copy->nodes[node].statement;
			enum sign sign = sign_of(copy, node);
			if (statement != NO_STATEMENT && !has_sign(copy, statement, sign) &&
			    !is_above_its_switch(copy, node))
				copy->signs[statement] |= (uint8_t)(1 << sign);
		}
}

static void label_instructions(struct labelled_copy *copy)
{
	const struct flow_graph *flow = &copy->code->flow;
	VECTOR_FOREACH(range, &copy->instance->ranges) {
		uint32_t first = flow_nodes_before(flow, range->low),
			 end = flow_nodes_before(flow, range->high);
		cover(copy, first, end);
		for (uint32_t node = first; node < end; node++) {
			/* Padding and the nops of a tracer keep the row of whatever came before
			 * them. */
			bool is_blank = node_of(copy, node)->is_padding ||
					node_of(copy, node)->flow == FLOW_NOP;
			copy->nodes[node].statement =
				is_blank ? NO_STATEMENT : statement_of(copy, node);
		}
	}
}

struct dwfind_error *labelled_copy_choose(struct labelled_copy *copy,
					  const struct instance *instance,
					  const owned_row_list *rows, const site_list *entries)
{
	for (uint32_t node = copy->first_node; node < copy->end_node; node++) {
		struct node_label *label = &copy->nodes[node];
		*label = (struct node_label){.next = label->next,
					     .last = label->last,
					     .block_end = label->block_end,
					     .is_fork = label->is_fork,
					     .statement = FUNCTION_END,
					     .first_row = NO_INDEX};
	}
	copy->instance = instance;
	copy->entries = entries;
	copy->first_node = NO_NODE;
	copy->end_node = copy->statement_rows.count = 0;
	memset(copy->signs, 0, copy->source->statements.count);
	label_instructions(copy);
	gather_signs(copy);
	VECTOR_FOREACH(entry, entries) {
		uint32_t node = entry->instance == instance
					? flow_node_at(&copy->code->flow, entry->address)
					: NO_NODE;
		if (node != NO_NODE) {
			copy->nodes[node].entry = entry;
			cover(copy, node, node + 1);
		}
	}
	if (marks_statements(instance->tree))
		TRY(gather_rows(copy, rows));
	VECTOR_FOREACH(start, &copy->statement_rows)
		cover(copy, start->node, start->node + 1);
	return part_joined_tests(copy);
}

bool stretch_meets_copy(const struct labelled_copy *copy, uint32_t first)
{
	FOREACH_BLOCK(block, copy, first) {
		uint32_t end = MIN(copy->nodes[block].block_end + 1, copy->end_node);
		for (uint32_t node = MAX(block, copy->first_node); node < end; node++)
			if (copy->nodes[node].statement != FUNCTION_END ||
			    copy->nodes[node].entry || copy->nodes[node].first_row != NO_INDEX)
				return true;
	}
	return false;
}

void labelled_copy_release(struct labelled_copy *copy)
{
	free(copy->nodes);
	free(copy->signs);
	vector_release(&copy->statement_rows);
}

/* Scheduling mixes the instructions of statements, so between calls only the first of each counts.
 */
static struct sighting *seen_since_call(const struct stretch *stretch, uint32_t statement)
{
	for (size_t i = stretch->sightings.count; i-- > 0;) {
		struct sighting *seen = &stretch->sightings.items[i];
		if (seen->statement == statement)
			return seen;
		if (seen->sign >= SIGN_CALL)
			break;
	}
	return NULL;
}

static struct dwfind_error *add_sighting(struct stretch *stretch, struct sighting sighting)
{
	size_t count = stretch->sightings.count;
	if (count == 0)
		return VECTOR_PUSH(&stretch->sightings, sighting);
	/* An instruction may run before the last statement is done; only at a statement row is it
	 * so. */
	struct sighting *earlier = seen_since_call(stretch, sighting.statement);
	if (earlier && earlier->sign == SIGN_INSTRUCTION &&
	    !(earlier->row && earlier->row->is_statement) && sighting.row &&
	    sighting.row->is_statement) {
		earlier->first = sighting.first;
		earlier->row = sighting.row;
	}
	struct sighting *last = &stretch->sightings.items[count - 1];
	/* The part runs to the function's end, though GCC leaves the last return's row here. */
	if (last->sign == SIGN_HANDOVER && sighting.sign <= SIGN_STATEMENT_ROW)
		return NULL;
	bool goes_on = last->statement == sighting.statement;
	if (goes_on && (sighting.sign == SIGN_INSTRUCTION || sighting.sign == last->sign) &&
	    sighting.sign != SIGN_ENTRY) {
		last->after = sighting.after;
		return NULL;
	}
	if (sighting.sign == SIGN_INSTRUCTION && earlier)
		return NULL;
	return VECTOR_PUSH(&stretch->sightings, sighting);
}

static struct sighting sighting_of(enum sign sign, uint32_t statement, bool is_shared, uint32_t at,
				   const struct line_row *row)
{
	bool is_instruction = sign == SIGN_INSTRUCTION || sign == SIGN_CALL || sign == SIGN_BRANCH;
	return (struct sighting){
		sign,	   statement, is_shared ? WEIGHTS[sign].shared : WEIGHTS[sign].own,
		is_shared, at,	      at + is_instruction,
		row};
}

/* Statement rows at the end of a block have the address of the next, where other ways join it. */
static bool may_skip_rows(const struct labelled_copy *copy, uint32_t node,
			  const struct stretch *stretch)
{
	const node_list *nodes = &stretch->nodes;
	return neighbours(&copy->code->flow.predecessors, node).count > 1 && node > 0 &&
	       node_of(copy, node - 1)->falls_through &&
	       !(nodes->count > 1 && nodes->items[nodes->count - 2] == node - 1);
}

static struct dwfind_error *add_node(const struct labelled_copy *copy, uint32_t node,
				     bool is_shared, struct stretch *stretch)
{
	uint32_t at = (uint32_t)stretch->nodes.count;
	TRY(VECTOR_PUSH(&stretch->nodes, node));
	const struct node_label *label = &copy->nodes[node];
	const struct flow_node *instruction = node_of(copy, node);
	if (label->entry) {
		struct sighting entry =
			sighting_of(SIGN_ENTRY, FUNCTION_START, is_shared, at, NULL);
		entry.weight =
			label->entry->doubt ? WEIGHTS[SIGN_STATEMENT_ROW].shared : entry.weight;
		TRY(add_sighting(stretch, entry));
	}
	bool may_skip = label->first_row != NO_INDEX && may_skip_rows(copy, node, stretch);
	for (size_t i = label->first_row;
	     i < copy->statement_rows.count && copy->statement_rows.items[i].node == node; i++) {
		const struct statement_row *start = &copy->statement_rows.items[i];
		struct sighting seen = sighting_of(SIGN_STATEMENT_ROW, start->statement, is_shared,
						   at, start->row);
		/* The block before is skipped as one, however many rows it left. The last is the
		 * join's. */
		bool is_inner = i > label->first_row && i + 1 < copy->statement_rows.count &&
				start[1].node == node;
		if (may_skip)
			seen.weight = is_inner ? 0 : WEIGHTS[SIGN_INSTRUCTION].shared;
		TRY(add_sighting(stretch, seen));
	}
	enum sign sign = sign_of(copy, node);
	struct node_rows rows = copy->code->rows[node];
	bool is_telling = label->statement == FUNCTION_END
				  ? sign != SIGN_INSTRUCTION && !label->entry
				  : label->statement != NO_STATEMENT;
	if (sign == SIGN_HANDOVER)
		TRY(add_sighting(stretch, sighting_of(sign, FUNCTION_END, is_shared, at, NULL)));
	else if (is_telling)
		TRY(add_sighting(stretch, sighting_of(sign, label->statement, is_shared, at,
						      rows.count ? rows.row : NULL)));
	if (!label->is_fork && flow_returns_at(instruction) && instruction->exit != EXIT_UNKNOWN)
		TRY(add_sighting(stretch,
				 sighting_of(SIGN_EXIT, FUNCTION_END, is_shared, at, NULL)));
	return NULL;
}

struct dwfind_error *stretch_read(const struct labelled_copy *copy, uint32_t first,
				  struct stretch *stretch)
{
	stretch->nodes.count = stretch->sightings.count = 0;
	stretch->fork = NO_NODE;
	if (first == NO_NODE)
		return add_sighting(stretch, sighting_of(SIGN_EXIT, FUNCTION_END, false, 0, NULL));
	bool is_shared = false;
	for (uint32_t node = first; node != NO_NODE; node = copy->nodes[node].next) {
		is_shared |= neighbours(&copy->code->flow.predecessors, node).count > 1;
		TRY(add_node(copy, node, is_shared, stretch));
		if (copy->nodes[node].is_fork)
			stretch->fork = node;
	}
	return NULL;
}

static bool stretch_passes(const struct stretch *stretch, size_t count, uint32_t node)
{
	for (size_t i = 0; i < count; i++)
		if (stretch->nodes.items[i] == node)
			return true;
	return false;
}

bool stretch_joins_other_copy(const struct labelled_copy *copy, const struct stretch *stretch,
			      uint32_t at)
{
	uint64_t address = node_of(copy, stretch->nodes.items[at])->address;
	bool is_in_other = false;
	VECTOR_FOREACH(entry, copy->entries) {
		if (entry->instance == copy->instance ||
		    !ranges_hold(entry->instance->ranges, address))
			continue;
		if (stretch_passes(stretch, at + 1,
				   flow_node_at(&copy->code->flow, entry->address)))
			return false;
		is_in_other = true;
	}
	return is_in_other;
}

void stretch_release(struct stretch *stretch)
{
	vector_release(&stretch->nodes);
	vector_release(&stretch->sightings);
}
