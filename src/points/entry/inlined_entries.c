#include "points/entry/inlined_entries.h"

#include "functions/instance.h"
#include "points/entry/entry_markers.h"
#include "points/entry/gates.h"

enum {
	/* Before a shared tail, each copy only sets up its own arguments. */
	MOST_STEPS_TO_SHARED_TAIL = 16,
	/* Copies times instructions, since each copy costs a walk of its host's whole graph. */
	MOST_GRAPH_WORK = 2000000,
	/* A listing asks only about the few calls whose lines have no row. */
	CALLS_PER_CALL_ASKED = 16,
};

static const char *const gate_evidence[] = {
	[GATE_MARKED] = "an entry marker in the line table",
	[GATE_FIRST] = "the first of its instructions that control reaches",
	[GATE_BEFORE_LOOP] = "the last instruction before the loop with which it starts",
	[GATE_BEFORE_JOIN] = "the last instruction on a way that leads into its middle",
};

static const char *const gate_doubts[] = {
	[GATE_IS_SURE] = NULL,
	[GATE_IN_LOOP] = "the copy starts with a loop, and the site may fire for each round",
	[GATE_UNROLLED] = "the copy's code repeats, as in an unrolled loop, so the site may fire "
			  "once for several calls",
	[GATE_BYPASSED] = "some ways lead into the middle of the copy, so calls may miss its sites",
};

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
	struct grouped_rows markers;
	const struct function_graph *graph; /* NULL where the code is not decoded. */
	struct grouped_rows statements;	    /* Read only where there is nothing better. */
	struct entries *entries;
};

static void evidence_release(struct evidence_in_host *evidence)
{
	vector_release(&evidence->markers.all);
	vector_release(&evidence->markers.by_instance);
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

/* DW_AT_entry_pc, and the duplicates of the marker that it names. */
static struct dwfind_error *find_marked(const struct evidence_in_host *evidence,
					const struct instance *instance, site_list *marked)
{
	if (instance->entry_source == ENTRY_FROM_ENTRY_PC)
		TRY(VECTOR_PUSH(marked, recorded_entry(instance)));
	struct row_group markers = rows_of(&evidence->markers, instance);
	VECTOR_FOREACH(marker, &markers) {
		const struct line_row *row = (*marker)->row;
		if (marked->count > 0 && (row->address == marked->items[0].address ||
					  row->address == marked->items[marked->count - 1].address))
			continue;
		TRY(VECTOR_PUSH(marked, (struct site){.address = row->address,
						      .view = row->view,
						      .instance = instance,
						      .chosen_by = gate_evidence[GATE_MARKED]}));
	}
	return NULL;
}

/* With no markers and no code to read, the copy's earliest line is the best guess. */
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

static bool is_marked_for_other(const struct evidence_in_host *evidence,
				const struct instance *instance, uint64_t address)
{
	VECTOR_FOREACH(marker, &evidence->markers.all)
		if (marker->row->address == address && marker->instance != instance &&
		    marker->instance->kind == INSTANCE_INLINED)
			return true;
	return false;
}

/* Where GCC merges the ends of two ways, one copy may run straight into another, marker and all. */
static bool runs_into_other_copy(const struct evidence_in_host *evidence,
				 const struct instance *instance, uint32_t node)
{
	const struct flow_graph *graph = &evidence->graph->flow;
	for (unsigned steps = 0; steps < MOST_STEPS_TO_SHARED_TAIL; steps++) {
		struct node_span next = neighbours(&graph->successors, node);
		if (next.count != 1 || is_anchor(&graph->nodes.items[node]))
			break;
		node = next.items[0];
		if (neighbours(&graph->predecessors, node).count > 1)
			return is_marked_for_other(evidence, instance,
						   graph->nodes.items[node].address);
	}
	return false;
}

/* The view in which the instruction itself runs, after all the markers at its address. */
static uint16_t last_view(struct node_rows rows)
{
	return rows.count > 0 ? rows.row->view : 0;
}

static struct site entry_at(const struct function_graph *graph, const struct instance *instance,
			    const site_list *marked, const struct gate *gate)
{
	const struct flow_node *node = &graph->flow.nodes.items[gate->node];
	bool is_before = gate->kind == GATE_BEFORE_LOOP || gate->kind == GATE_BEFORE_JOIN;
	struct site entry = {
		.instance = instance,
		.address = node->address,
		.view = last_view(graph->rows[gate->node]),
		.chosen_by = gate_evidence[gate->kind],
		.is_early = is_before && node->flow != FLOW_NOP && node->flow != FLOW_JUMP,
	};
	VECTOR_FOREACH(known, marked)
		if (known->address == node->address)
			entry = *known;
	entry.doubt = gate_doubts[gate->doubt];
	return entry;
}

static struct dwfind_error *omit(struct entries *entries, const struct instance *instance,
				 const char *reason)
{
	return VECTOR_PUSH(&entries->omitted, (struct omission){instance, "no-entry", reason});
}

static struct dwfind_error *add_gates(const struct evidence_in_host *evidence,
				      const struct instance *instance, const site_list *marked,
				      const node_list *starts)
{
	bool is_from_gcc = marks_statements(instance->tree);
	AUTO_REGION struct region region;
	TRY(region_init(&region, evidence->graph, instance->ranges, starts, is_from_gcc));
	AUTO_VECTOR gate_list gates = {0};
	TRY(gates_find(&region, &gates));
	if (gates.count == 0)
		return omit(evidence->entries, instance,
			    "it has no entry marker, and no instruction of its own");
	site_list *taken = &evidence->entries->taken;
	size_t before = taken->count;
	VECTOR_FOREACH(gate, &gates) {
		if (!region.has_anchor && runs_into_other_copy(evidence, instance, gate->node))
			continue;
		struct site entry = entry_at(evidence->graph, instance, marked, gate);
		if (!entry.doubt && !region.has_start && !region.has_anchor)
			entry.doubt =
				"the copy has no entry marker, branch or call, and the compiler "
				"may have moved or merged its few instructions";
		TRY(VECTOR_PUSH(taken, entry));
	}
	if (taken->count > before)
		return NULL;
	return omit(evidence->entries, instance,
		    "it runs into another copy, whose site counts its calls too");
}

static struct dwfind_error *add_instance(const struct evidence_in_host *evidence,
					 const struct instance *instance)
{
	AUTO_VECTOR site_list marked = {0};
	TRY(find_marked(evidence, instance, &marked));
	AUTO_VECTOR node_list starts = {0};
	VECTOR_FOREACH(entry, &marked) {
		uint32_t node = evidence->graph
					? flow_node_at(&evidence->graph->flow, entry->address)
					: NO_INDEX;
		if (node != NO_INDEX)
			TRY(VECTOR_PUSH(&starts, node));
	}
	if (evidence->graph && (starts.count > 0 || marked.count == 0))
		return add_gates(evidence, instance, &marked, &starts);
	if (marked.count == 0)
		TRY(VECTOR_PUSH(&marked, guess_entry(evidence, instance)));
	VECTOR_FOREACH(entry, &marked)
		TRY(VECTOR_PUSH(&evidence->entries->taken, *entry));
	return NULL;
}

/* NULL also where so many copies would make the work grow with the square of the host's size. */
static struct dwfind_error *graph_for_copies(const struct host *host, size_t copies,
					     const struct function_graph **graph)
{
	TRY(function_graph(host->tree, host->die, graph));
	if (*graph && (uint64_t)copies * (*graph)->flow.nodes.count > MOST_GRAPH_WORK)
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
	bool has_inlined = false, has_unmarked = false;
	VECTOR_FOREACH(at, &host->instances) {
		has_inlined |= (*at)->kind == INSTANCE_INLINED;
		has_unmarked |= (*at)->kind == INSTANCE_INLINED &&
				(*at)->entry_source != ENTRY_FROM_ENTRY_PC;
	}
	if (!has_inlined)
		return NULL;
	CLEANUP(evidence_release) struct evidence_in_host evidence = {host, .entries = entries};
	if (marks_statements(host->tree))
		TRY(host_entry_markers(host, &evidence.markers.all));
	bool needs_graph = has_unmarked || evidence.markers.all.count > host->instances.count;
	VECTOR_FOREACH(at, &host->instances)
		if (!needs_graph && (*at)->kind == INSTANCE_INLINED)
			TRY(has_branch(*at, &needs_graph));
	if (needs_graph)
		TRY(graph_for_copies(host, host->instances.count, &evidence.graph));
	if (has_unmarked && !evidence.graph)
		TRY(host_rows(host, (struct line_bounds){0, UINT32_MAX}, ROWS_STATEMENTS,
			      &evidence.statements.all));
	TRY(group_rows(&evidence.markers));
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
	struct evidence_in_host evidence = {host, .entries = entries};
	size_t calls = (size_t)(host->tree->functions.items + host->die->end - host->die);
	if (instance.entry_source != ENTRY_FROM_ENTRY_PC)
		TRY(graph_for_copies(host, calls / CALLS_PER_CALL_ASKED, &evidence.graph));
	TRY(add_instance(&evidence, &instance));
	VECTOR_FOREACH(entry, &entries->taken)
		entry->instance = NULL;
	entries->omitted.count = 0;
	return NULL;
}
