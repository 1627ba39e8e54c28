#include "points/exit/copy_exits.h"

#include "code/dominators.h"
#include "points/entry/region.h"
#include "points/exit/function_exits.h"

struct node_role {
	bool is_entry : 1;
	bool heads_own_loop : 1; /* An entry to which the copy itself jumps back. */
	bool is_reached : 1;	 /* From an entry. */
	bool is_body : 1;
	bool has_site : 1; /* One site before it stands for all its edges, which all leave. */
};

struct cut {
	struct region region;
	const struct flow_graph *graph;
	const struct function_graph *function;
	struct node_role *roles;
	node_list entries;
	node_list body;
	struct site model;
	site_list *exits;
};

static void cut_release(struct cut *cut)
{
	region_release(&cut->region);
	free(cut->roles);
	vector_release(&cut->entries);
	vector_release(&cut->body);
}

static bool is_callers_control(const struct cut *cut, uint32_t node)
{
	return !region_has(&cut->region, node, NODE_HELD) && region_is_control(&cut->region, node);
}

static bool stays_in_call(const struct cut *cut, uint32_t from, uint32_t to)
{
	return !cut->roles[to].is_entry ||
	       (cut->roles[to].heads_own_loop && flow_closes_loop(cut->graph, from, to));
}

static bool leaves(const struct cut *cut, uint32_t from, uint32_t to)
{
	return !cut->roles[to].is_body || !stays_in_call(cut, from, to);
}

static struct dwfind_error *heads_own_loop(const struct cut *cut, uint32_t entry, bool *heads)
{
	*heads = flow_heads_loop(cut->graph, entry);
	const struct loop_place *loops;
	if (*heads)
		TRY(flow_loops(cut->graph, &loops));
	for (uint32_t node = 0; *heads && node < cut->graph->nodes.count; node++)
		*heads = !is_callers_control(cut, node) || !loop_holds(loops, entry, node);
	return NULL;
}

static struct dwfind_error *add_entry(struct cut *cut, const struct site *entry)
{
	uint32_t node = flow_node_at(cut->graph, entry->address);
	if (node == NO_NODE)
		return NULL;
	bool is_in_loop = false;
	if (entry->doubt)
		TRY(heads_own_loop(cut, node, &is_in_loop));
	/* The rounds of that loop are no matter to its exits. */
	if (!is_in_loop && !cut->model.doubt)
		cut->model.doubt = entry->doubt;
	cut->roles[node] = (struct node_role){.is_entry = true, .heads_own_loop = is_in_loop};
	return VECTOR_PUSH(&cut->entries, node);
}

static void find_reached(struct cut *cut)
{
	struct region *region = &cut->region;
	region_walk_reset(region);
	VECTOR_FOREACH(entry, &cut->entries)
		region_walk_add(region, *entry);
	for (size_t i = 0; i < region->walk.count; i++) {
		cut->roles[region->walk.items[i]].is_reached = true;
		FOREACH_SUCCESSOR(next, cut->graph, region->walk.items[i])
			region_walk_add(region, *next);
	}
}

/* A plain instruction past a branch or call of the caller's has sunk, and prolongs no call. */
static void add_ways_to_held(struct cut *cut, bool to_control)
{
	struct region *region = &cut->region;
	region_walk_reset(region);
	VECTOR_FOREACH(node, &region->held)
		if (cut->roles[*node].is_reached && region_is_control(region, *node) == to_control)
			region_walk_add(region, *node);
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		cut->roles[node].is_body = true;
		FOREACH_PREDECESSOR(source, cut->graph, node)
			if (cut->roles[*source].is_reached && stays_in_call(cut, *source, node) &&
			    (to_control || !is_callers_control(cut, *source)))
				region_walk_add(region, *source);
	}
}

/* What other code can run too, such as a tail that it shares with the copy, is no part of it. */
static struct dwfind_error *drop_shared(struct cut *cut)
{
	struct region *region = &cut->region;
	VECTOR_FOREACH(entry, &cut->entries)
		cut->roles[*entry].is_body = true;
	region_walk_reset(region);
	region_walk_add(region, cut->graph->entry);
	for (uint32_t node = 0; node < cut->graph->nodes.count; node++)
		if (cut->roles[node].is_reached && !cut->roles[node].is_body)
			region_walk_add(region, node);
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		if (cut->roles[node].is_entry)
			continue;
		cut->roles[node].is_body = false;
		FOREACH_SUCCESSOR(next, cut->graph, node)
			region_walk_add(region, *next);
	}
	for (uint32_t node = 0; node < cut->graph->nodes.count; node++)
		if (cut->roles[node].is_body)
			TRY(VECTOR_PUSH(&cut->body, node));
	return NULL;
}

static bool is_root(const struct cut *cut, uint32_t node)
{
	return node == cut->graph->entry || cut->graph->nodes.items[node].is_orphan;
}

/* Where ways out meet again after only plain code, the body may as well go on to there. */
static struct dwfind_error *extend_to_join(struct cut *cut, uint32_t join)
{
	struct region *region = &cut->region;
	region_walk_reset(region);
	region_walk_add(region, join);
	for (size_t i = 0; i < region->walk.count; i++) {
		uint32_t node = region->walk.items[i];
		if (is_root(cut, node) || (i > 0 && region_is_control(region, node)))
			return NULL;
		FOREACH_PREDECESSOR(source, cut->graph, node)
			if (!cut->roles[*source].is_body)
				region_walk_add(region, *source);
	}
	for (size_t i = 1; i < region->walk.count; i++) {
		cut->roles[region->walk.items[i]].is_body = true;
		TRY(VECTOR_PUSH(&cut->body, region->walk.items[i]));
	}
	return NULL;
}

/* Whether a site at a node after the body would count the edges to it, and nothing else. */
static bool is_only_way_out(const struct cut *cut, uint32_t node)
{
	FOREACH_PREDECESSOR(source, cut->graph, node)
		if (!cut->roles[*source].is_body || cut->roles[*source].has_site)
			return false;
	return !cut->roles[node].is_body && !is_root(cut, node);
}

static bool needs_site_before(const struct cut *cut, uint32_t node)
{
	const struct flow_node *at = &cut->graph->nodes.items[node];
	/* A copy with no code left ends where it starts. */
	bool needs = cut->roles[node].is_entry && !region_has(&cut->region, node, NODE_HELD);
	FOREACH_SUCCESSOR(next, cut->graph, node) {
		if (!leaves(cut, node, *next))
			return false;
		needs |= !is_only_way_out(cut, *next);
	}
	return needs && (at->flow != FLOW_BRANCH || at->exit == EXIT_NONE || flow_returns_at(at));
}

/* A site after the body is better: all of the copy has run by then. */
static struct dwfind_error *choose_sides(struct cut *cut)
{
	for (size_t i = 0; i < cut->body.count; i++)
		FOREACH_SUCCESSOR(next, cut->graph, cut->body.items[i])
			if (!cut->roles[*next].is_body)
				TRY(extend_to_join(cut, *next));
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		VECTOR_FOREACH(node, &cut->body)
			if (!cut->roles[*node].has_site && needs_site_before(cut, *node))
				has_changed = cut->roles[*node].has_site = true;
	}
	return NULL;
}

/* Whether a branch or call of the copy's is still to come from `node` on, in shared code. */
static bool has_more_to_run(struct cut *cut, uint32_t node)
{
	struct region *region = &cut->region;
	region_walk_reset(region);
	region_walk_add(region, node);
	for (size_t i = 0; i < region->walk.count; i++) {
		node = region->walk.items[i];
		if (cut->roles[node].is_entry || is_callers_control(cut, node))
			continue;
		if (region_is_control(region, node))
			return true;
		FOREACH_SUCCESSOR(next, cut->graph, node)
			region_walk_add(region, *next);
	}
	return false;
}

static enum dwfind_exit kind_of_edge(struct cut *cut, uint32_t to)
{
	return has_more_to_run(cut, to) ? DWFIND_EXIT_SHARED_TAIL : DWFIND_EXIT_INLINE;
}

/* The site of an edge from `from`, at that node or at the one to which it leads. */
static struct site site_at(const struct cut *cut, uint32_t from, uint32_t node)
{
	struct site site = cut->model;
	site.address = cut->graph->nodes.items[node].address;
	site.view = node == from ? node_last_view(cut->function, node) : 0;
	site.line = 0;
	/* The copy's last instruction may come before a jump, or some of the caller's. */
	for (uint32_t left = from; site.line == 0 && cut->roles[left].is_body; left--) {
		site.line = node_line_in(cut->function, left,
					 (struct function_ref){site.tree, site.die}, site.file);
		if (site.line != 0)
			site.last_own_address = cut->graph->nodes.items[left].address;
		if (left == 0 || !cut->graph->nodes.items[left - 1].falls_through)
			break;
	}
	site.line = site.line ?: cut->model.line;
	site.chosen_by = node == from ? "the last instruction on a way out of the copy"
				      : "the first instruction after the copy";
	return site;
}

static struct dwfind_error *add_before(struct cut *cut, uint32_t node)
{
	struct site site = site_at(cut, node, node);
	bool is_held = region_has(&cut->region, node, NODE_HELD);
	site.shown.exit = is_held && cut->graph->nodes.items[node].flow == FLOW_CALL
				  ? DWFIND_EXIT_TAIL_CALL
				  : DWFIND_EXIT_INLINE;
	FOREACH_SUCCESSOR(next, cut->graph, node)
		if (!is_callers_control(cut, node) && has_more_to_run(cut, *next))
			site.shown.exit = DWFIND_EXIT_SHARED_TAIL;
	return VECTOR_PUSH(cut->exits, site);
}

static struct dwfind_error *add_edge(struct cut *cut, uint32_t from, uint32_t to)
{
	const struct flow_node *at = &cut->graph->nodes.items[from];
	bool is_plain = is_only_way_out(cut, to);
	bool is_branch = !is_plain && at->flow == FLOW_BRANCH && at->condition > CONDITION_UNKNOWN;
	struct site site = site_at(cut, from, is_branch ? from : to);
	site.shown.exit = kind_of_edge(cut, to);
	if (is_branch)
		site.shown.branch = at->taken == to ? DWFIND_BRANCH_TAKEN : DWFIND_BRANCH_NOT_TAKEN;
	else if (!is_plain)
		site.doubt = "a jump that cannot be probed leaves the copy for this place, which "
			     "other code reaches too";
	return VECTOR_PUSH(cut->exits, site);
}

static struct dwfind_error *add_exits_of(struct cut *cut, uint32_t node)
{
	if (cut->roles[node].has_site)
		return add_before(cut, node);
	struct site site = site_at(cut, node, node);
	if (exit_at_node(cut->graph, node, &site)) {
		if (site.shown.exit == DWFIND_EXIT_RETURN)
			site.shown.exit = DWFIND_EXIT_INLINE;
		TRY(VECTOR_PUSH(cut->exits, site));
	}
	FOREACH_SUCCESSOR(next, cut->graph, node)
		if (leaves(cut, node, *next))
			TRY(add_edge(cut, node, *next));
	return NULL;
}

struct dwfind_error *copy_exits(const struct function_graph *graph, const struct site *entries,
				size_t count, site_list *exits)
{
	CLEANUP(cut_release)
	struct cut cut = {.graph = &graph->flow,
			  .function = graph,
			  .model = exit_model(entries),
			  .exits = exits};
	TRY(region_init(&cut.region, graph, entries->instance->ranges));
	TRY_ALLOC(cut.roles = calloc(graph->flow.nodes.count, sizeof(*cut.roles)));
	for (size_t i = 0; i < count; i++)
		TRY(add_entry(&cut, &entries[i]));
	find_reached(&cut);
	add_ways_to_held(&cut, true);
	add_ways_to_held(&cut, false);
	TRY(drop_shared(&cut));
	TRY(choose_sides(&cut));
	size_t first = exits->count;
	VECTOR_FOREACH(node, &cut.body)
		TRY(add_exits_of(&cut, *node));
	VECTOR_FOREACH(node, &cut.body)
		TRY(exits_heed_unknown_jump(cut.graph, *node, exits, first));
	return NULL;
}
