#include "points/entry/doors.h"

#include "base/map.h"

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

/* An anchor if the copy has any: a plain instruction may be duplicated within one call. */
static bool is_landmark(const struct region *region, uint32_t node)
{
	return region_has(region, node, MARK_HELD) &&
	       (!region->has_anchor || is_anchor(&region->graph->nodes.items[node]));
}

/* Walks a door, and what follows it before control leaves the copy or goes round a loop. */
static void walk_piece(struct region *region, uint32_t door)
{
	region_walk(region, door, WAY_INSIDE | WAY_ONE_ROUND);
	region_walk_add(region, door);
}

static bool piece_has_landmark(struct region *region, uint32_t door)
{
	walk_piece(region, door);
	VECTOR_FOREACH(node, &region->walk)
		if (is_landmark(region, *node))
			return true;
	return false;
}

/* In a loop that was unrolled or rotated, the next call runs the same source again. */
static struct dwfind_error *repeats_source(struct region *region, uint32_t door, bool *repeats)
{
	AUTO_MAP struct map earlier = {0};
	region_walk(region, door, WAY_BACKWARDS | WAY_ONE_ROUND);
	VECTOR_FOREACH(node, &region->walk)
		if (is_landmark(region, *node))
			TRY(map_put(&earlier, place_of(region, *node), region));
	*repeats = false;
	walk_piece(region, door);
	VECTOR_FOREACH(node, &region->walk)
		*repeats |=
			is_landmark(region, *node) && map_get(&earlier, place_of(region, *node));
	return NULL;
}

static bool comes_before(struct region *region, uint32_t node, enum mark mark)
{
	region_walk(region, node, WAY_ONE_ROUND);
	VECTOR_FOREACH(later, &region->walk)
		if (region_has(region, *later, mark))
			return true;
	return false;
}

/* Whether the loops around a door can bring control back to it past every gate. */
static bool recurs_unseen(struct region *region, uint32_t door)
{
	region_walk(region, door, WAY_TO_GATES);
	FOREACH_PREDECESSOR(source, region->graph, door)
		if (region_has(region, *source, MARK_SEEN) &&
		    !region_has(region, *source, MARK_GATE) &&
		    region_edge_is_outside(region, *source, door))
			return true;
	return false;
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

/* A plain piece stands ahead of its turn if the next door is no further on in the source. */
static uint32_t door_after_hoisted(struct region *region, uint32_t door)
{
	if (region->has_anchor && piece_has_landmark(region, door))
		return NO_INDEX;
	const struct flow_node *nodes = region->graph->nodes.items;
	uint32_t next = NO_INDEX;
	region_walk(region, door, WAY_ONE_ROUND);
	VECTOR_FOREACH(node, &region->own)
		if (region_has(region, *node, MARK_SEEN) &&
		    region_has(region, *node, MARK_OUTSIDE) &&
		    (next == NO_INDEX || nodes[*node].rank < nodes[next].rank))
			next = *node;
	if (next == NO_INDEX || !region->rows[door].row || !region->rows[next].row)
		return NO_INDEX;
	/* Past a branch, with no anchor to tell by, it is likelier that the later piece sank. */
	if (!region->has_anchor && !runs_straight(region, door, next))
		return NO_INDEX;
	bool is_ahead = region->rows[door].row->file == region->rows[next].row->file &&
			region->rows[door].row->line >= region->rows[next].row->line;
	return is_ahead ? next : NO_INDEX;
}

/*
 * GCC loses a marker where it threads a jump, which leads to a branch of the copy. A call with no
 * marker before it is more often a tail that the copy shares with other code.
 */
static bool has_lost_marker(struct region *region, uint32_t door)
{
	return region_has(region, door, MARK_FIRST) &&
	       region->graph->nodes.items[door].flow != FLOW_CALL &&
	       !comes_before(region, door, MARK_START);
}

/* Whether every way to a door passes a gate. */
static bool is_behind_gates(struct region *region, uint32_t door)
{
	const struct flow_graph *graph = region->graph;
	region_walk(region, door, WAY_BACKWARDS | WAY_ONE_ROUND | WAY_TO_GATES);
	region_walk_add(region, door);
	VECTOR_FOREACH(node, &region->walk)
		if ((*node == graph->entry || graph->nodes.items[*node].is_orphan) &&
		    !region_has(region, *node, MARK_GATE))
			return false;
	return true;
}

static struct dwfind_error *starts_call(struct region *region, uint32_t door, bool *starts)
{
	if (region_has(region, door, MARK_START)) {
		*starts = !region->has_anchor || !is_behind_gates(region, door);
		return *starts ? NULL : repeats_source(region, door, starts);
	}
	if (region->has_start) {
		*starts = has_lost_marker(region, door);
		return NULL;
	}
	if (!region_has(region, door, MARK_FIRST))
		return region->has_anchor ? repeats_source(region, door, starts) : NULL;
	uint32_t next = door_after_hoisted(region, door);
	if (next != NO_INDEX)
		region->marks[next] |= MARK_FIRST;
	*starts = next == NO_INDEX;
	return NULL;
}

static int by_rank(const void *left, const void *right, void *region)
{
	const struct flow_node *nodes = ((const struct region *)region)->graph->nodes.items;
	return ORDER(nodes[*(const uint32_t *)left].rank, nodes[*(const uint32_t *)right].rank);
}

struct dwfind_error *doors_find(struct region *region, node_list *doors)
{
	VECTOR_FOREACH(node, &region->own)
		if (region_has(region, *node, MARK_OUTSIDE | MARK_START))
			TRY(VECTOR_PUSH(doors, *node));
	if (doors->count > 1)
		qsort_r(doors->items, doors->count, sizeof(*doors->items), by_rank, region);
	VECTOR_FOREACH(door, doors) {
		bool starts = false;
		TRY(starts_call(region, *door, &starts));
		if (starts)
			region->marks[*door] |= MARK_GATE;
	}
	size_t kept = 0;
	VECTOR_FOREACH(door, doors) {
		bool may_start = region_has(region, *door, MARK_START) || !region->has_start;
		if (!region_has(region, *door, MARK_GATE | MARK_FIRST) && may_start &&
		    recurs_unseen(region, *door))
			region->marks[*door] |= MARK_GATE;
		if (region_has(region, *door, MARK_GATE))
			doors->items[kept++] = *door;
	}
	doors->count = kept;
	return NULL;
}

/* Looks for the door's place, another line, the caller's code, and then those two again. */
bool door_is_unrolled(struct region *region, uint32_t door)
{
	const struct flow_graph *graph = region->graph;
	const struct line_row *start = region->rows[door].row;
	uint32_t second = NO_INDEX;
	bool has_left = false, has_restarted = false;
	walk_piece(region, door);
	for (uint32_t node = door; start && node < graph->nodes.count; node++) {
		const struct line_row *row = region->rows[node].row;
		if (!region_has(region, node, MARK_SEEN) || !row)
			continue;
		if (!region_has(region, node, MARK_HELD))
			has_left |= second != NO_INDEX && region_has(region, node, MARK_FOREIGN);
		else if (second == NO_INDEX)
			second = row->line != start->line ? node : NO_INDEX;
		else if (!has_restarted)
			has_restarted =
				has_left && place_of(region, node) == place_of(region, door);
		else if (place_of(region, node) == place_of(region, second))
			return true;
	}
	return false;
}
