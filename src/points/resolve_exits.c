/* FUNC%exit: the ways out of each copy that has an entry. */
#include "base/text.h"
#include "points/entry/entries.h"
#include "points/entry/recursion.h"
#include "points/exit/copy_exits.h"
#include "points/exit/function_exits.h"
#include "points/resolvers.h"

enum {
	/* Copies times instructions, since each copy costs some walks of its host's whole graph. */
	MOST_GRAPH_WORK = 50000000,
};

/* What is found for one instance. */
struct instance_exits {
	const struct site *entries;
	size_t entry_count;
	bool is_traced;
	site_list exits;
};

struct search {
	const struct definition *definition;
	VECTOR(struct instance_exits) by_instance;
};

static void search_release(struct search *search)
{
	VECTOR_FOREACH(found, &search->by_instance)
		vector_release(&found->exits);
	vector_release(&search->by_instance);
}

static struct instance_exits *exits_of(const struct search *search, const struct instance *instance)
{
	return &search->by_instance.items[instance - search->definition->instances.items];
}

static struct dwfind_error *trace_out_of_line(const struct host *host,
					      const struct function_graph *graph,
					      struct instance_exits *found)
{
	struct site model = exit_model(found->entries);
	if (model.instance->kind == INSTANCE_CONTINUATION)
		model.doubt = found->entries->doubt;
	else
		TRY(host_recursion_doubt(host, &model.doubt));
	TRY(function_exits(&graph->flow, model, &found->exits));
	VECTOR_FOREACH(site, &found->exits) {
		uint32_t node = flow_node_at(&graph->flow, site->address);
		site->view = node_last_view(graph, node);
		site->line = node_line_in(graph, node, (struct function_ref){site->tree, site->die},
					  site->file)
				     ?: site->line;
	}
	return NULL;
}

/* Whether ways meet, or a conditional move chooses, after the last branch or call before `node`. */
static bool follows_join(const struct flow_graph *flow, uint32_t node)
{
	for (size_t left = flow->nodes.count; left > 0; left--) {
		struct node_span before = neighbours(&flow->predecessors, node);
		if (before.count != 1)
			return before.count > 1;
		const struct flow_node *at = &flow->nodes.items[node = before.items[0]];
		if (is_branch_or_call(at))
			return false;
		if (at->condition)
			break;
	}
	return true;
}

/* A return statement seldom has an instruction, but GCC leaves its row at the one after the copy.
 */
static struct dwfind_error *find_last_statements(const struct search *search,
						 const struct host *host,
						 const struct flow_graph *flow)
{
	AUTO_VECTOR owned_row_list rows = {0};
	TRY(host_rows(host, (struct line_bounds){host->definition->decl_line + 1, UINT32_MAX},
		      ROWS_STATEMENTS, &rows));
	VECTOR_FOREACH(owned, &rows) {
		VECTOR_FOREACH(site, &exits_of(search, owned->instance)->exits) {
			if (site->address != owned->row->address ||
			    site->shown.exit != DWFIND_EXIT_INLINE || site->shown.branch ||
			    function_holds(site->tree, site->die, site->address))
				continue;
			site->last_statement = owned->row;
			site->follows_join = follows_join(flow, flow_node_at(flow, site->address));
			site->line = owned->row->line;
			site->view = owned->row->view;
		}
	}
	return NULL;
}

static struct dwfind_error *search_host(void *search, const struct host *host, size_t index)
{
	(void)index;
	const struct function_graph *graph;
	TRY(function_graph(host->tree, host->die, &graph));
	if (!graph || (uint64_t)host->instances.count * graph->flow.nodes.count > MOST_GRAPH_WORK)
		return NULL;
	VECTOR_FOREACH(instance, &host->instances) {
		struct instance_exits *found = exits_of(search, *instance);
		if (found->entry_count == 0)
			continue;
		TRY((*instance)->die->is_inlined
			    ? copy_exits(graph, found->entries, found->entry_count, &found->exits)
			    : trace_out_of_line(host, graph, found));
		found->is_traced = true;
	}
	return marks_statements(host->tree) ? find_last_statements(search, host, &graph->flow)
					    : NULL;
}

/* Only its symbols tell the extent of the function, and of its cold part. */
static struct dwfind_error *trace_by_symbols(struct image *image, struct instance_exits *found)
{
	struct site model = exit_model(found->entries);
	AUTO_FLOW_GRAPH struct flow_graph graph = {0};
	TRY(symbol_graph_read(image, model.instance->symbol, &graph));
	found->is_traced = graph.nodes.count > 0;
	model.file = NULL;
	model.line = 0;
	return function_exits(&graph, model, &found->exits);
}

/* Copies that start at one address may be calls in a row, or one call whose code was merged. */
static struct dwfind_error *doubt_shared_entries(site_list *entries)
{
	AUTO_MAP struct map by_address = {0};
	VECTOR_FOREACH(entry, entries) {
		struct site *other = map_get(&by_address, entry->address);
		if (other && other->tree == entry->tree && other->die && entry->die &&
		    function_outermost(other->tree, other->die) ==
			    function_outermost(entry->tree, entry->die))
			entry->doubt = other->doubt =
				"another copy starts at the same address, and may be the same call";
		TRY(map_put(&by_address, entry->address, entry));
	}
	return NULL;
}

static struct dwfind_error *add_definition(struct site_set *set,
					   const struct definition *definition, size_t *untraced)
{
	AUTO_ENTRIES struct entries entries = {0};
	TRY(definition_entries(set, definition, &entries));
	VECTOR_FOREACH(omission, &entries.omitted)
		TRY(site_set_omit(set, *omission));
	TRY(doubt_shared_entries(&entries.taken));
	CLEANUP(search_release) struct search search = {.definition = definition};
	while (search.by_instance.count < definition->instances.count)
		TRY(VECTOR_PUSH(&search.by_instance, (struct instance_exits){0}));
	VECTOR_FOREACH(entry, &entries.taken) {
		struct instance_exits *found = exits_of(&search, entry->instance);
		if (found->entry_count++ == 0)
			found->entries = entry;
	}
	AUTO_HOSTS struct hosts hosts = {0};
	TRY(hosts_gather(definition, &hosts));
	TRY(hosts_visit(set, &hosts, search_host, &search));
	VECTOR_FOREACH(found, &search.by_instance) {
		if (found->entry_count == 0)
			continue;
		const struct instance *instance = found->entries->instance;
		if (!found->is_traced && instance->symbol)
			TRY(trace_by_symbols(set->image, found));
		*untraced += !found->is_traced;
		if (found->exits.count == 0)
			TRY(site_set_omit(
				set,
				(struct omission){
					instance, "no-exit",
					found->is_traced
						? "no way out of it goes back to its caller"
						: "its code cannot be decoded, or is too big"}));
		VECTOR_FOREACH(site, &found->exits)
			TRY(site_set_add(set, site));
	}
	return NULL;
}

struct dwfind_error *resolve_exits(struct site_set *set, const struct point *point)
{
	size_t untraced = 0;
	VECTOR_FOREACH(definition, &set->lookup.definitions) {
		size_t first = set->sites.count, before = untraced;
		TRY(add_definition(set, definition, &untraced));
		for (size_t i = first; untraced > before && i < set->sites.count; i++)
			set->sites.items[i].doubt =
				"the exits of some other copies cannot be found";
	}
	if (set->sites.count == 0 && image_is_stand_in(set->image))
		return error_new(DWFIND_ERROR_REFUSED,
				 "the exits of '%s' are found in its code, and no file of that is "
				 "here\nProbe %s%%return instead.",
				 point->function, point->function);
	if (set->sites.count == 0)
		return error_suggest(error_new(DWFIND_ERROR_REFUSED,
					       "'%s' has no exit to probe: %s", point->function,
					       untraced ? "its code is not in this file, cannot be "
							  "decoded, or is too big"
							: "it never returns"),
				     REMEDY(EXPLAIN, point->text));
	if (untraced == 0)
		return NULL;
	return caveat_warn(site_caveats(set, NULL), "missed-copies",
			   "%s misses %zu cop%s whose code cannot be decoded, or is too big",
			   point->text, untraced, untraced == 1 ? "y" : "ies");
}
