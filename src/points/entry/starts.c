#include "points/entry/starts.h"

#include "base/map.h"
#include "code/dominators.h"

/* An instruction's file, line and column as one number. */
static uint64_t place_of(const struct region *region, uint32_t node)
{
	enum {
		COLUMN_BITS = 16,
		LINE_BITS = 32,
	};
	const struct line_row *row = region->rows[node].row;
	return row ? ((uint64_t)row->file << LINE_BITS | row->line) << COLUMN_BITS ^ row->column
		   : 0;
}

/* Whether it runs once in a call, at most. A plain instruction may be duplicated within one. */
static bool is_unique(const struct region *region, uint32_t node)
{
	return region_has(region, node, NODE_HELD) &&
	       (!region->has_control || region_is_control(region, node));
}

/* Walks a node, and what follows it before control leaves the copy or goes round a loop. */
static void walk_piece(struct region *region, uint32_t start)
{
	region_walk(region, start, WAY_INSIDE | WAY_NO_BACK_EDGES);
	region_walk_add(region, start);
}

static bool piece_has_control(struct region *region, uint32_t start)
{
	walk_piece(region, start);
	VECTOR_FOREACH(node, &region->walk)
		if (is_unique(region, *node))
			return true;
	return false;
}

/* In a loop that was unrolled or rotated, the next call runs the same source again. */
static struct dwfind_error *repeats_source(struct region *region, uint32_t start, bool *repeats)
{
	AUTO_MAP struct map earlier = {0};
	region_walk(region, start, WAY_BACKWARDS | WAY_NO_BACK_EDGES);
	VECTOR_FOREACH(node, &region->walk)
		if (is_unique(region, *node))
			TRY(map_put(&earlier, place_of(region, *node), region));
	*repeats = false;
	walk_piece(region, start);
	VECTOR_FOREACH(node, &region->walk)
		*repeats |= is_unique(region, *node) && map_get(&earlier, place_of(region, *node));
	return NULL;
}

static bool runs_straight(const struct region *region, uint32_t from, uint32_t to)
{
	for (; from < to; from++) {
		struct node_span next = neighbours(&region->graph->successors, from);
		if (next.count != 1 || next.items[0] != from + 1)
			return false;
	}
	return from == to;
}

/* A plain piece stands ahead of its turn if the next piece is no further on in the source. */
static uint32_t piece_after_hoisted(struct region *region, uint32_t start)
{
	if (region->has_control && piece_has_control(region, start))
		return NO_NODE;
	const struct flow_node *nodes = region->graph->nodes.items;
	uint32_t next = NO_NODE;
	region_walk(region, start, WAY_NO_BACK_EDGES);
	VECTOR_FOREACH(node, &region->own)
		if (region_has(region, *node, NODE_SEEN) &&
		    region_has(region, *node, NODE_OUTSIDE) &&
		    (next == NO_NODE || nodes[*node].rank < nodes[next].rank))
			next = *node;
	if (next == NO_NODE || !region->rows[start].row || !region->rows[next].row)
		return NO_NODE;
	/* Past a branch, with no branch or call to tell by, it is likelier that the later piece
	 * sank. */
	if (!region->has_control && !runs_straight(region, start, next))
		return NO_NODE;
	bool is_ahead = region->rows[start].row->file == region->rows[next].row->file &&
			region->rows[start].row->line >= region->rows[next].row->line;
	return is_ahead ? next : NO_NODE;
}

/*
 * GCC loses an entry row where it threads a jump, which leads to a branch of the copy. A call with
 * no such row before it is more often a tail that the copy shares with other code.
 */
static bool has_lost_entry_row(struct region *region, uint32_t start)
{
	if (!region_has(region, start, NODE_FIRST) ||
	    region->graph->nodes.items[start].flow == FLOW_CALL)
		return false;
	region_walk(region, start, WAY_NO_BACK_EDGES);
	return !region_walk_met(region, NODE_ENTRY_ROW);
}

/* Whether a loop of the caller's comes round to a node, and holds none of the starts so far. */
static struct dwfind_error *is_in_loop_without_start(struct region *region, uint32_t node, bool *is)
{
	const struct loop_place *loops;
	TRY(flow_loops(region->graph, &loops));
	*is = loops[node].header != NO_NODE;
	VECTOR_FOREACH(own, &region->own)
		if (region_has(region, *own, NODE_START) &&
		    loop_holds(loops, loops[node].header, *own))
			*is = false;
	return NULL;
}

static struct dwfind_error *starts_call(struct region *region, uint32_t start, bool *starts)
{
	if (region->has_entry_row) {
		*starts = region_has(region, start, NODE_ENTRY_ROW) ||
			  has_lost_entry_row(region, start);
		return NULL;
	}
	if (!region_has(region, start, NODE_FIRST)) {
		if (region->has_control)
			TRY(repeats_source(region, start, starts));
		return *starts ? NULL : is_in_loop_without_start(region, start, starts);
	}
	uint32_t next = piece_after_hoisted(region, start);
	if (next != NO_NODE)
		region->flags[next] |= NODE_FIRST;
	*starts = next == NO_NODE;
	return NULL;
}

static int by_rank(const void *left, const void *right, void *region)
{
	const struct flow_node *nodes = ((const struct region *)region)->graph->nodes.items;
	return ORDER(nodes[*(const uint32_t *)left].rank, nodes[*(const uint32_t *)right].rank);
}

struct dwfind_error *starts_find(struct region *region, node_list *starts)
{
	VECTOR_FOREACH(node, &region->own)
		if (region_has(region, *node, NODE_OUTSIDE | NODE_ENTRY_ROW))
			TRY(VECTOR_PUSH(starts, *node));
	if (starts->count > 1)
		qsort_r(starts->items, starts->count, sizeof(*starts->items), by_rank, region);
	size_t kept = 0;
	VECTOR_FOREACH(start, starts) {
		bool is_start = false;
		TRY(starts_call(region, *start, &is_start));
		if (!is_start)
			continue;
		region->flags[*start] |= NODE_START;
		starts->items[kept++] = *start;
	}
	starts->count = kept;
	return NULL;
}

/* Looks for the start's place, another line, the caller's code, and then those two again. */
bool start_is_unrolled(struct region *region, uint32_t start)
{
	const struct flow_graph *graph = region->graph;
	const struct line_row *first = region->rows[start].row;
	uint32_t second = NO_NODE;
	bool has_left = false, has_restarted = false;
	walk_piece(region, start);
	for (uint32_t node = start; first && node < graph->nodes.count; node++) {
		const struct line_row *row = region->rows[node].row;
		if (!region_has(region, node, NODE_SEEN) || !row)
			continue;
		if (!region_has(region, node, NODE_HELD))
			has_left |= second != NO_NODE && region_has(region, node, NODE_FOREIGN);
		else if (second == NO_NODE)
			second = row->line != first->line ? node : NO_NODE;
		else if (!has_restarted)
			has_restarted =
				has_left && place_of(region, node) == place_of(region, start);
		else if (place_of(region, node) == place_of(region, second))
			return true;
	}
	return false;
}
