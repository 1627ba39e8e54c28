#include "points/entry/inlined_entries.h"

#include "functions/instance.h"
#include "points/entry/entry_rows.h"
#include "points/entry/placement.h"

enum {
	/* Before a shared tail, each copy only sets up its own arguments. */
	MOST_STEPS_TO_SHARED_TAIL = 16,
	/* Copies times instructions, since each copy costs a walk of its host's whole graph. */
	MOST_GRAPH_WORK = 2000000,
	/* Inlined calls times bytes, where each call of a host may be asked about in turn. */
	MOST_CALL_WORK = 128000000,
};

static const char *const placement_evidence[] = {
	[PLACED_AT_ENTRY_ROW] = "an entry row in the line table",
	[PLACED_FIRST] = "the first of its instructions that control reaches",
	[PLACED_BEFORE_LOOP] = "the last instruction before the loop with which it starts",
	[PLACED_BEFORE_JOIN] = "the last instruction on a way that leads into its middle",
};

static const char *const placement_doubts[] = {
	[PLACED_SURELY] = NULL,
	[PLACED_IN_LOOP] = "the copy starts with a loop, and the site may fire for each round",
	[PLACED_UNROLLED] = "the copy's code repeats, as in an unrolled loop, so the site may fire "
			    "once for several calls",
	[PLACED_BYPASSED] =
		"some ways lead into the middle of the copy, so calls may miss its sites",
};

static const char CONTINUES_OTHER[] = "the copy has no entry row and follows a branch of another, "
				      "so the two may be one, and a call may fire both sites";
static const char MERGED_FROM_OTHERS[] = "the copy is code that the compiler merged from other "
					 "copies, so a call may fire their sites too";
static const char RUNS_INTO_OTHER[] = "it runs into another copy, whose site counts its calls too";

bool is_counted_with_another(const struct entries *entries, const struct instance *instance)
{
	VECTOR_FOREACH(omission, &entries->omitted)
		if (omission->instance == instance)
			return omission->reason == RUNS_INTO_OTHER;
	return false;
}

const char *shared_code_doubt(const struct entries *entries, const struct site *entry)
{
	if (entry->doubt == placement_doubts[PLACED_BYPASSED] || entry->doubt == CONTINUES_OTHER)
		return entry->doubt;
	if (entry->doubt && entry->instance->die->call_line == 0)
		return MERGED_FROM_OTHERS;
	VECTOR_FOREACH(other, &entries->taken)
		if (other->address == entry->address && other->instance != entry->instance)
			return "another copy is entered at the same address, so the two may be one";
	return NULL;
}

/* A host's rows, arranged so that each of its copies finds its own at once. */
struct grouped_rows {
	owned_row_list all;
	VECTOR(const struct owned_row *) by_instance;
};

struct row_group {
	const struct owned_row *const *items; /* In the order of `all`. */
	size_t count;
};

struct evidence_in_host {
	const struct host *host;
	struct grouped_rows entry_rows;
	const struct function_graph *graph; /* NULL where the code is not decoded. */
	struct grouped_rows statements;	    /* Read only where there is nothing better. */
	struct entries *entries;
};

static void evidence_release(struct evidence_in_host *evidence)
{
	vector_release(&evidence->entry_rows.all);
	vector_release(&evidence->entry_rows.by_instance);
	vector_release(&evidence->statements.all);
	vector_release(&evidence->statements.by_instance);
}

static int by_instance(const void *left, const void *right)
{
	const struct owned_row *a = *(const struct owned_row *const *)left;
	const struct owned_row *b = *(const struct owned_row *const *)right;
	return a->instance != b->instance ? ORDER(a->instance, b->instance) : ORDER(a, b);
}

static struct dwfind_error *group_rows(struct grouped_rows *rows)
{
	VECTOR_FOREACH(row, &rows->all)
		TRY(VECTOR_PUSH(&rows->by_instance, row));
	VECTOR_SORT(&rows->by_instance, by_instance);
	return NULL;
}

static struct row_group rows_of(const struct grouped_rows *rows, const struct instance *instance)
{
	const struct owned_row *const *items = rows->by_instance.items;
	size_t first = PARTITION_POINT(i, rows->by_instance.count, items[i]->instance < instance);
	size_t end = PARTITION_POINT(i, rows->by_instance.count, items[i]->instance <= instance);
	return (struct row_group){end > first ? items + first : NULL, end - first};
}

/* DW_AT_entry_pc, and the duplicates of the row that it names. */
static struct dwfind_error *find_recorded(const struct evidence_in_host *evidence,
					  const struct instance *instance, site_list *recorded)
{
	if (instance->entry_source == ENTRY_FROM_ENTRY_PC)
		TRY(VECTOR_PUSH(recorded, recorded_entry(instance)));
	struct row_group entry_rows = rows_of(&evidence->entry_rows, instance);
	VECTOR_FOREACH(at, &entry_rows) {
		const struct line_row *row = (*at)->row;
		if (recorded->count > 0 &&
		    (row->address == recorded->items[0].address ||
		     row->address == recorded->items[recorded->count - 1].address))
			continue;
		TRY(VECTOR_PUSH(
			recorded,
			(struct site){.address = row->address,
				      .view = row->view,
				      .instance = instance,
				      .chosen_by = placement_evidence[PLACED_AT_ENTRY_ROW]}));
	}
	return NULL;
}

/* With no entry rows and no code to read, the copy's earliest line is the best guess. */
static struct site guess_entry(const struct evidence_in_host *evidence,
			       const struct instance *instance)
{
	struct site entry = recorded_entry(instance);
	entry.doubt = "the compiler recorded no entry for the copy, and the code is too big "
		      "to search for one, or cannot be decoded";
	struct row_group rows = rows_of(&evidence->statements, instance);
	const struct line_row *earliest = NULL;
	VECTOR_FOREACH(at, &rows)
		if (ranges_hold(instance->ranges, (*at)->row->address) &&
		    (!earliest || (*at)->row->line < earliest->line))
			earliest = (*at)->row;
	if (earliest) {
		entry.address = earliest->address;
		entry.view = earliest->view;
		entry.chosen_by = "the statement row of its earliest line";
	}
	return entry;
}

static bool is_others_entry_row(const struct evidence_in_host *evidence,
				const struct instance *instance, uint64_t address)
{
	VECTOR_FOREACH(at, &evidence->entry_rows.all)
		if (at->row->address == address && at->instance != instance &&
		    at->instance->kind == INSTANCE_INLINED)
			return true;
	return false;
}

/* Where GCC merges the ends of two ways, one copy may run straight into another, entry row and all.
 */
static bool runs_into_other_copy(const struct evidence_in_host *evidence,
				 const struct instance *instance, uint32_t node)
{
	const struct flow_graph *graph = &evidence->graph->flow;
	for (unsigned steps = 0; steps < MOST_STEPS_TO_SHARED_TAIL; steps++) {
		struct node_span next = neighbours(&graph->successors, node);
		if (next.count != 1 || is_branch_or_call(&graph->nodes.items[node]))
			break;
		node = next.items[0];
		if (neighbours(&graph->predecessors, node).count > 1)
			return is_others_entry_row(evidence, instance,
						   graph->nodes.items[node].address);
	}
	return false;
}

/* Where GCC merges two copies, it may give the start to one and the rest to the other. */
static bool continues_other_copy(const struct evidence_in_host *evidence,
				 const struct instance *instance, uint32_t node)
{
	const struct flow_graph *graph = &evidence->graph->flow;
	FOREACH_PREDECESSOR(from, graph, node)
		VECTOR_FOREACH(other, &evidence->host->instances)
			if (*other != instance && (*other)->kind == INSTANCE_INLINED &&
			    graph->nodes.items[*from].flow == FLOW_BRANCH &&
			    ranges_hold((*other)->ranges, graph->nodes.items[*from].address))
				return true;
	return false;
}

static struct site entry_at(const struct function_graph *graph, const struct instance *instance,
			    const site_list *recorded, const struct placement *placement)
{
	const struct flow_node *node = &graph->flow.nodes.items[placement->node];
	bool is_before =
		placement->kind == PLACED_BEFORE_LOOP || placement->kind == PLACED_BEFORE_JOIN;
	struct site entry = {
		.instance = instance,
		.address = node->address,
		.view = node_last_view(graph, placement->node),
		.chosen_by = placement_evidence[placement->kind],
		.is_early = is_before && node->flow != FLOW_NOP && node->flow != FLOW_JUMP,
	};
	VECTOR_FOREACH(known, recorded)
		if (known->address == node->address)
			entry = *known;
	entry.doubt = placement_doubts[placement->doubt];
	return entry;
}

/* Where clang merges the same call of several copies, it gives it to the caller, on line 0. */
static bool has_merged_call(const struct region *region, uint32_t start)
{
	const struct flow_node *nodes = region->graph->nodes.items;
	while (!region_is_control(region, start) && nodes[start].falls_through)
		start++;
	for (uint32_t node = 0; nodes[start].flow == FLOW_CALL && nodes[start].target &&
				node < region->graph->nodes.count;
	     node++)
		if (nodes[node].target == nodes[start].target && region->rows[node].row &&
		    region->rows[node].row->line == 0 && !region_has(region, node, NODE_HELD))
			return true;
	return false;
}

static struct dwfind_error *omit(struct entries *entries, const struct instance *instance,
				 const char *reason)
{
	return VECTOR_PUSH(&entries->omitted, (struct omission){instance, "no-entry", reason});
}

static struct dwfind_error *add_placed(const struct evidence_in_host *evidence,
				       const struct instance *instance, const site_list *recorded,
				       const node_list *nodes)
{
	bool is_from_gcc = marks_statements(instance->tree);
	AUTO_REGION struct region region;
	TRY(region_init(&region, evidence->graph, instance->ranges));
	TRY(region_trace(&region, nodes, is_from_gcc));
	AUTO_VECTOR placement_list placements = {0};
	TRY(placements_find(&region, &placements));
	if (placements.count == 0)
		return omit(evidence->entries, instance,
			    "it has no entry row, and no instruction of its own");
	site_list *taken = &evidence->entries->taken;
	size_t before = taken->count;
	VECTOR_FOREACH(placement, &placements) {
		if (!region.has_control &&
		    runs_into_other_copy(evidence, instance, placement->node))
			continue;
		struct site entry = entry_at(evidence->graph, instance, recorded, placement);
		if (is_from_gcc && !region.has_entry_row &&
		    continues_other_copy(evidence, instance, placement->node))
			entry.doubt = CONTINUES_OTHER;
		if (!entry.doubt && !region.has_entry_row && !region.has_control)
			entry.doubt = "the copy has no entry row, branch or call, and the compiler "
				      "may have moved or merged its few instructions";
		if (!entry.doubt && has_merged_call(&region, placement->node))
			entry.doubt = "the compiler may have merged another copy's code with the "
				      "caller's, where it has no site";
		if (!entry.doubt && instance->die->call_line == 0)
			entry.doubt = MERGED_FROM_OTHERS;
		TRY(VECTOR_PUSH(taken, entry));
	}
	if (taken->count > before)
		return NULL;
	return omit(evidence->entries, instance, RUNS_INTO_OTHER);
}

static struct dwfind_error *add_instance(const struct evidence_in_host *evidence,
					 const struct instance *instance)
{
	AUTO_VECTOR site_list recorded = {0};
	TRY(find_recorded(evidence, instance, &recorded));
	AUTO_VECTOR node_list nodes = {0};
	VECTOR_FOREACH(entry, &recorded) {
		uint32_t node = evidence->graph
					? flow_node_at(&evidence->graph->flow, entry->address)
					: NO_NODE;
		if (node != NO_NODE)
			TRY(VECTOR_PUSH(&nodes, node));
	}
	if (evidence->graph && (nodes.count > 0 || recorded.count == 0))
		return add_placed(evidence, instance, &recorded, &nodes);
	if (recorded.count == 0)
		TRY(VECTOR_PUSH(&recorded, guess_entry(evidence, instance)));
	VECTOR_FOREACH(entry, &recorded)
		TRY(VECTOR_PUSH(&evidence->entries->taken, *entry));
	return NULL;
}

/* NULL also where so many copies would make the work grow with the square of the host's size. */
static struct dwfind_error *graph_for_copies(const struct host *host,
					     const struct function_graph **graph)
{
	TRY(function_graph(host->tree, host->die, graph));
	if (*graph &&
	    (uint64_t)host->instances.count * (*graph)->flow.nodes.count > MOST_GRAPH_WORK)
		*graph = NULL;
	return NULL;
}

/* Whether a copy has more than one way through it. It takes no graph of the host to tell. */
static struct dwfind_error *has_branch(const struct instance *instance, bool *has)
{
	AUTO_CODE_READER struct code_reader reader = {0};
	VECTOR_FOREACH(range, &instance->ranges) {
		AUTO_ERROR struct dwfind_error *error = code_reader_open(
			&reader, debuginfo_image(instance->tree->unit->info), *range, DECODE_FLOW);
		if (error)
			return take_if_fatal(&error);
		while (!*has && code_reader_next(&reader))
			*has = reader.instruction.is_conditional ||
			       reader.instruction.flow == FLOW_JUMP ||
			       reader.instruction.flow == FLOW_INDIRECT_JUMP;
	}
	return NULL;
}

struct dwfind_error *host_inlined_entries(const struct host *host, struct entries *entries)
{
	bool has_inlined = false, has_unrecorded = false;
	VECTOR_FOREACH(at, &host->instances) {
		has_inlined |= (*at)->kind == INSTANCE_INLINED;
		has_unrecorded |= (*at)->kind == INSTANCE_INLINED &&
				  (*at)->entry_source != ENTRY_FROM_ENTRY_PC;
	}
	if (!has_inlined)
		return NULL;
	CLEANUP(evidence_release) struct evidence_in_host evidence = {host, .entries = entries};
	if (marks_statements(host->tree))
		TRY(host_entry_rows(host, &evidence.entry_rows.all));
	bool needs_graph = has_unrecorded || evidence.entry_rows.all.count > host->instances.count;
	VECTOR_FOREACH(at, &host->instances)
		if (!needs_graph && (*at)->kind == INSTANCE_INLINED)
			TRY(has_branch(*at, &needs_graph));
	if (needs_graph)
		TRY(graph_for_copies(host, &evidence.graph));
	if (has_unrecorded && !evidence.graph)
		TRY(host_rows(host, (struct line_bounds){0, UINT32_MAX}, ROWS_STATEMENTS,
			      &evidence.statements.all));
	TRY(group_rows(&evidence.entry_rows));
	TRY(group_rows(&evidence.statements));
	VECTOR_FOREACH(at, &host->instances)
		if ((*at)->kind == INSTANCE_INLINED)
			TRY(add_instance(&evidence, *at));
	return NULL;
}

struct dwfind_error *inlined_call_entries(const struct host *host,
					  const struct function_die *callee,
					  struct entries *entries)
{
	const struct symbols *symbols;
	TRY(image_symbols(debuginfo_image(host->tree->unit->info), &symbols));
	struct instance instance;
	TRY(instance_of_die(symbols, (struct function_ref){host->tree, callee}, NULL, &instance));
	struct identity identity;
	TRY(function_identify(host->tree, callee, &identity));
	struct definition definition = {.base_name = identity.name ?: "",
					.file = identity.file,
					.decl_line = identity.decl_line};
	struct host callees = {&definition,
			       host->tree,
			       host->die,
			       host->ranges,
			       {&(const struct instance *){&instance}, 1}};
	uint64_t calls = (uint64_t)(host->tree->functions.items + host->die->end - host->die);
	if (instance.kind == INSTANCE_INLINED && calls * host_size(host) <= MOST_CALL_WORK)
		TRY(host_inlined_entries(&callees, entries));
	else
		TRY(add_instance(&(struct evidence_in_host){&callees, .entries = entries},
				 &instance));
	VECTOR_FOREACH(entry, &entries->taken)
		entry->instance = NULL;
	entries->omitted.count = 0;
	return NULL;
}
