/* FUNC%call(GLOB): the calls in FUNC's own source, whether they are made or inlined. */
#include "base/text.h"
#include "find/names/names.h"
#include "functions/function_graph.h"
#include "functions/owners.h"
#include "points/entry/inlined_entries.h"
#include "points/resolvers.h"

#include <fnmatch.h>
#include <inttypes.h>

struct search {
	struct site_set *set;
	const struct point *point;
	struct name_pattern pattern;
	const struct definition *definition;
	size_t others; /* Calls that do not match. */
	size_t untraced;
	struct text other_names;
	struct map named;
};

enum {
	MOST_CALLEES_NAMED = 12,
};

static void search_release(struct search *search)
{
	text_release(&search->other_names);
	map_release(&search->named);
}

/* The compiler adds these of its own accord. */
static bool is_instrumentation(const char *callee)
{
	static const char *const starts[] = {"__fentry__", "mcount", "_mcount", "runtime.morestack",
					     "__stack_chk_fail"};
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (starts_with(callee, starts[i]))
			return true;
	return false;
}

/* `symbol` is NULL for an inlined or an indirect call. */
static struct dwfind_error *is_wanted(struct search *search, const struct site *site,
				      const char *symbol, bool *is)
{
	const char *name = site->shown.callee;
	*is = !search->point->callee;
	if (!*is && site->callee.die) {
		struct identity identity;
		TRY(function_identify(site->callee.tree, site->callee.die, &identity));
		TRY(name_matches(&search->pattern, site->callee, &identity, is));
	}
	if (!*is && name)
		TRY(name_means(&search->pattern, name, is));
	/* A call by way of an alias leads to a function of another name. */
	if (!*is && symbol)
		*is = fnmatch(search->point->callee, symbol, 0) == 0;
	search->others += !*is;
	if (*is || !name || map_get_string(&search->named, name))
		return NULL;
	if (search->named.count < MOST_CALLEES_NAMED)
		text_printf(&search->other_names, "%s%s", search->named.count ? ", " : "", name);
	else if (search->named.count == MOST_CALLEES_NAMED)
		text_append(&search->other_names, " and others");
	return map_put_string(&search->named, name, search);
}

static struct site call_model(const struct search *search, const struct instance *caller)
{
	return (struct site){
		.file = search->definition->file,
		.line = search->definition->decl_line,
		.tree = caller->tree,
		.die = caller->die,
		.definition = search->definition,
		.instance = caller,
		.shown.kind = DWFIND_SITE_CALL,
	};
}

static struct dwfind_error *name_callee(struct site_set *set, const struct instruction *call,
					struct site *site)
{
	site->callee_entry = call->has_target ? call->target : 0;
	/* A library calls its own exported functions through the PLT. */
	const struct symbols *symbols;
	TRY(image_symbols(set->image, &symbols));
	const struct symbol *there = symbol_holding(symbols, site->callee_entry);
	AUTO_VECTOR symbol_list named = {0};
	if (call->callee && (!there || there->address != site->callee_entry))
		TRY(symbols_named(symbols, call->callee, &named));
	if (named.count == 1 && named.items[0]->kind == SYMBOL_FUNCTION)
		site->callee_entry = named.items[0]->address;
	if (site->callee_entry)
		TRY(function_holding(set->image, site->callee_entry, &site->callee));
	/* No DIE claims the padding with which a function may start. */
	if (!site->callee.die && there && there->address == site->callee_entry && there->size > 0)
		TRY(function_holding(set->image, there->address + there->size - 1, &site->callee));
	if (site->callee.die) {
		site->callee.die = function_outermost(site->callee.tree, site->callee.die);
		TRY(function_display_name(site->callee.tree, site->callee.die, &set->arena,
					  &site->shown.callee));
	}
	if (!site->shown.callee && call->callee)
		TRY(symbol_display_name(set->image, &(struct symbol){.name = call->callee},
					&set->arena, &site->shown.callee));
	else if (!site->shown.callee && call->has_target)
		TRY_ALLOC(site->shown.callee =
				  arena_printf(&set->arena, "0x%" PRIx64, call->target));
	return NULL;
}

static bool is_own_part(const struct definition *definition, const struct instruction *call)
{
	VECTOR_FOREACH(part, &definition->instances)
		if (part->kind == INSTANCE_CONTINUATION && part->symbol && call->has_target &&
		    part->symbol->address == call->target)
			return true;
	return false;
}

static struct dwfind_error *add_made(struct search *search, const struct flow_graph *graph,
				     uint32_t node, struct site site)
{
	const struct flow_node *at = &graph->nodes.items[node];
	struct instruction call;
	TRY(flow_instruction(graph, node, &call));
	/* The kernel's WARN() is a trap that goes on. A split-off part continues the function. */
	if (call.flow == FLOW_TRAP || is_own_part(search->definition, &call) ||
	    (call.callee && is_instrumentation(call.callee)))
		return NULL;
	TRY(name_callee(search->set, &call, &site));
	bool is_asked_for;
	TRY(is_wanted(search, &site, call.callee, &is_asked_for));
	site.address = at->address;
	site.shown.call = call.flow == FLOW_CALL ? DWFIND_CALL_PLAIN : DWFIND_CALL_TAIL;
	site.shown.branch = at->flow == FLOW_BRANCH ? DWFIND_BRANCH_TAKEN : DWFIND_BRANCH_NONE;
	site.chosen_by =
		call.flow == FLOW_CALL ? "a call instruction" : "a jump to another function";
	return is_asked_for ? site_set_add(search->set, &site) : NULL;
}

static bool makes_call(const struct flow_node *node)
{
	return node->exit != EXIT_UNKNOWN &&
	       (node->flow == FLOW_CALL || node->exit == EXIT_TAIL_CALL ||
		node->exit == EXIT_INDIRECT_TAIL_CALL || node->exit == EXIT_NO_RETURN_CALL);
}

static struct dwfind_error *add_made_by_symbol(struct search *search, const struct instance *caller)
{
	AUTO_FLOW_GRAPH struct flow_graph graph = {0};
	TRY(symbol_graph_read(search->set->image, caller->symbol, &graph));
	search->untraced += graph.nodes.count == 0;
	struct site site = call_model(search, caller);
	site.file = NULL;
	for (uint32_t node = 0; node < graph.nodes.count; node++)
		if (makes_call(&graph.nodes.items[node]))
			TRY(add_made(search, &graph, node, site));
	return NULL;
}

static struct dwfind_error *add_made_by(struct search *search, const struct host *host,
					const struct instance *caller)
{
	const struct function_graph *graph;
	TRY(function_graph(host->tree, host->die, &graph));
	search->untraced += !graph;
	struct site site = call_model(search, caller);
	VECTOR_FOREACH(range, &caller->ranges) {
		uint32_t end = graph ? flow_nodes_before(&graph->flow, range->high) : 0;
		for (uint32_t node = graph ? flow_nodes_before(&graph->flow, range->low) : 0;
		     node < end; node++) {
			const struct flow_node *at = &graph->flow.nodes.items[node];
			if (!makes_call(at) ||
			    function_child_holding(host->tree, caller->die, at->address))
				continue;
			site.view = node_last_view(graph, node);
			site.line = node_line_in(graph, node,
						 (struct function_ref){host->tree, caller->die},
						 site.file);
			TRY(add_made(search, &graph->flow, node, site));
		}
	}
	return NULL;
}

static struct dwfind_error *add_inlined(struct search *search, const struct host *host,
					const struct instance *caller,
					const struct function_die *callee)
{
	struct site site = call_model(search, caller);
	site.callee = (struct function_ref){host->tree, callee};
	site.file = unit_file(host->tree->unit, callee->call_file);
	site.line = callee->call_line;
	site.shown.call = DWFIND_CALL_INLINE;
	VECTOR_FOREACH(own, &host->instances)
		if ((*own)->die == callee && (*own)->kind == INSTANCE_CONTINUATION)
			return NULL;
	TRY(function_display_name(host->tree, callee, &search->set->arena, &site.shown.callee));
	bool is_asked_for;
	TRY(is_wanted(search, &site, NULL, &is_asked_for));
	AUTO_ENTRIES struct entries entries = {0};
	if (is_asked_for)
		TRY(inlined_call_entries(host, callee, &entries));
	VECTOR_FOREACH(entry, &entries.taken) {
		site.address = entry->address;
		site.view = entry->view;
		site.is_early = entry->is_early;
		site.chosen_by = entry->chosen_by;
		site.doubt = entry->doubt;
		TRY(site_set_add(search->set, &site));
	}
	return NULL;
}

static struct dwfind_error *add_calls_of(struct search *search, const struct host *host,
					 const struct instance *caller)
{
	if (caller->die->range_count == 0 && caller->symbol)
		return add_made_by_symbol(search, caller);
	TRY(add_made_by(search, host, caller));
	const struct function_die *all = host->tree->functions.items;
	for (const struct function_die *child = caller->die + 1; child < all + caller->die->end;
	     child = all + child->end)
		if (child->is_inlined && (child->range_count > 0 || child->has_entry_pc))
			TRY(add_inlined(search, host, caller, child));
	return NULL;
}

static struct dwfind_error *add_definition(struct search *search)
{
	AUTO_HOSTS struct hosts hosts = {0};
	TRY(hosts_gather(search->definition, &hosts));
	VECTOR_FOREACH(host, &hosts.all)
		VECTOR_FOREACH(caller, &host->instances)
			TRY(add_calls_of(search, host, *caller));
	VECTOR_FOREACH(caller, &search->definition->instances)
		if (!caller->die && caller->symbol && caller->kind == INSTANCE_COPY)
			TRY(add_made_by_symbol(search, caller));
	return NULL;
}

static struct dwfind_error *no_calls(struct search *search)
{
	const struct point *point = search->point;
	if (search->untraced > 0)
		return error_new(DWFIND_ERROR_REFUSED,
				 "the calls of '%s' cannot be found: its code is not in this file, "
				 "cannot be decoded, or is too big",
				 point->function);
	if (search->others == 0)
		return error_new(DWFIND_ERROR_NOT_FOUND, "no call is left in the code of '%s'",
				 point->function);
	if (search->named.count == 0)
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "'%s' makes only indirect calls, which have no name to "
				 "match\n%s%%call has them all.",
				 point->function, point->function);
	return error_new(DWFIND_ERROR_NOT_FOUND,
			 "'%s' calls nothing that matches '%s'\nIt calls %s.", point->function,
			 point->callee, text_string(&search->other_names));
}

struct dwfind_error *resolve_calls(struct site_set *set, const struct point *point)
{
	CLEANUP(search_release) struct search search = {.set = set, .point = point};
	if (point->callee)
		TRY(name_pattern_parse(point->callee, &set->arena, &search.pattern));
	VECTOR_FOREACH(definition, &set->lookup.definitions) {
		search.definition = definition;
		TRY(add_definition(&search));
	}
	if (set->sites.count == 0)
		return no_calls(&search);
	if (search.untraced == 0)
		return NULL;
	return caveat_warn(
		site_caveats(set, NULL), "missed-copies",
		"%s misses calls in %zu cop%s whose code cannot be decoded, or is too big",
		point->text, search.untraced, search.untraced == 1 ? "y" : "ies");
}
