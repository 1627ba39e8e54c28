#include "code/detours.h"

#include "code/dominators.h"
#include "code/kernel_tables.h"

enum {
	MOST_STEPS = 32,    /* Along the tree of dominators or post-dominators. */
	MOST_BETWEEN = 512, /* Instructions on the ways between the two. */
};

static void add_effects(const struct arch *arch, const struct flow_node *node,
			const struct instruction *instruction, struct detour *detour)
{
	if (node->flow == FLOW_CALL) {
		uint32_t kept = register_bit(arch->stack_pointer);
		VECTOR_FOREACH(saved, &arch->callee_saved)
			kept |= register_bit(*saved);
		detour->registers_changed |= ~kept;
		detour->has_call = true;
		return;
	}
	uint32_t frame = register_bit(arch->stack_pointer) | register_bit(arch->frame_pointer);
	detour->registers_changed |= instruction->registers_written;
	detour->changes_frame |= instruction->stores && instruction->registers_read & frame;
}

/* Adds what runs from `first` up to `second`, which each way from it comes to. */
static struct dwfind_error *add_ways(const struct flow_graph *graph, uint32_t first,
				     uint32_t second, struct detour *detour, bool *is_near)
{
	AUTO_VECTOR node_list walk = {0};
	TRY(VECTOR_PUSH(&walk, first));
	for (size_t i = 0; i < walk.count && walk.count <= MOST_BETWEEN; i++) {
		uint32_t node = walk.items[i];
		struct instruction instruction;
		TRY(flow_instruction(graph, node, &instruction));
		add_effects(image_arch(graph->image), &graph->nodes.items[node], &instruction,
			    detour);
		FOREACH_SUCCESSOR(next, graph, node) {
			bool is_met = *next == second;
			VECTOR_FOREACH(met, &walk)
				is_met |= *met == *next;
			if (!is_met)
				TRY(VECTOR_PUSH(&walk, *next));
		}
	}
	*is_near = walk.count <= MOST_BETWEEN;
	return NULL;
}

/* One of the two directions. */
struct search {
	const struct dominator *tree;
	bool is_backwards;
	uint32_t at; /* NO_NODE at its end. */
	uint32_t last_found;
	struct detour detour;
};

static struct dwfind_error *advance(const struct flow_graph *graph, struct search *search,
				    detour_list *detours)
{
	uint32_t node = search->at = search->tree[search->at].immediate;
	bool is_call = node != NO_NODE && graph->nodes.items[node].flow == FLOW_CALL;
	if (is_call)
		search->at = NO_NODE;
	if (node == NO_NODE || (is_call && search->is_backwards))
		return NULL;
	uint32_t first = search->is_backwards ? node : search->last_found;
	uint32_t second = search->is_backwards ? search->last_found : node;
	bool is_paired, is_near;
	TRY(flow_run_in_pairs(graph, first, second, &is_paired));
	if (!is_paired)
		return NULL;
	TRY(add_ways(graph, first, second, &search->detour, &is_near));
	if (!is_near) {
		search->at = NO_NODE;
		return NULL;
	}
	search->last_found = node;
	search->detour.address = graph->nodes.items[node].address;
	return VECTOR_PUSH(detours, search->detour);
}

/* Where a jump label leads before the kernel switches it. For any other node, NO_NODE. */
static struct dwfind_error *unswitched_successor(const struct flow_graph *graph,
						 const struct kernel_tables *tables, uint32_t node,
						 uint32_t *next)
{
	const struct flow_node *at = &graph->nodes.items[node];
	*next = NO_NODE;
	if (at->flow != FLOW_BRANCH || !at->falls_through ||
	    !kernel_table_onward(tables, TABLE_JUMP_LABELS, at->address))
		return NULL;
	struct instruction instruction;
	TRY(flow_instruction(graph, node, &instruction));
	*next = instruction.flow == FLOW_NOP ? node + 1 : at->taken;
	return NULL;
}

/* Tracepoints share the end of their code, so no instruction need run as often as one's label. */
static struct dwfind_error *add_provisional(const struct flow_graph *graph, uint32_t label,
					    detour_list *detours)
{
	const struct kernel_tables *tables;
	uint32_t wanted;
	TRY(image_kernel_tables(graph->image, &tables));
	TRY(unswitched_successor(graph, tables, label, &wanted));
	if (wanted == NO_NODE)
		return NULL;
	AUTO_FREE bool *is_seen = calloc(graph->nodes.count, sizeof(*is_seen));
	TRY_ALLOC(is_seen);
	AUTO_VECTOR node_list walk = {0};
	TRY(VECTOR_PUSH(&walk, graph->entry));
	TRY(VECTOR_PUSH(&walk, label));
	for (size_t i = 0; i < walk.count; i++) {
		uint32_t node = walk.items[i], only;
		TRY(unswitched_successor(graph, tables, node, &only));
		FOREACH_SUCCESSOR(next, graph, node) {
			if (only != NO_NODE && *next != only)
				continue;
			if (*next == wanted && node != label)
				return NULL;
			if (!is_seen[*next])
				TRY(VECTOR_PUSH(&walk, *next));
			is_seen[*next] = true;
		}
	}
	return VECTOR_PUSH(detours, (struct detour){graph->nodes.items[wanted].address,
						    .is_provisional = true});
}

struct dwfind_error *flow_detours(const struct flow_graph *graph, uint32_t node,
				  detour_list *detours)
{
	struct search ahead = {.at = node, .last_found = node}, behind = ahead;
	behind.is_backwards = true;
	TRY(flow_dominators(graph, POST_DOMINATORS, &ahead.tree));
	TRY(flow_dominators(graph, DOMINATORS, &behind.tree));
	for (unsigned steps = 0; steps < MOST_STEPS; steps++) {
		if (behind.at != NO_NODE)
			TRY(advance(graph, &behind, detours));
		if (ahead.at != NO_NODE)
			TRY(advance(graph, &ahead, detours));
	}
	return image_kind(graph->image) == IMAGE_PROGRAM ? NULL
							 : add_provisional(graph, node, detours);
}
