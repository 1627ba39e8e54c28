#include "points/exit/function_exits.h"

#include "code/dominators.h"

struct site exit_model(const struct site *entry)
{
	return (struct site){
		.line = entry->line,
		.file = entry->file,
		.tree = entry->tree,
		.die = entry->die,
		.definition = entry->definition,
		.instance = entry->instance,
		.shown.kind = DWFIND_SITE_EXIT,
	};
}

bool exit_at_node(const struct flow_graph *graph, uint32_t node, struct site *site)
{
	const struct flow_node *at = &graph->nodes.items[node];
	switch (at->exit) {
	case EXIT_RETURN:
	case EXIT_RETURN_THUNK:
		site->shown.exit = DWFIND_EXIT_RETURN;
		site->chosen_by =
			at->exit == EXIT_RETURN ? "a return" : "a jump to the return thunk";
		break;
	case EXIT_TAIL_CALL:
	case EXIT_INDIRECT_TAIL_CALL:
		site->shown.exit = DWFIND_EXIT_TAIL_CALL;
		site->chosen_by = "a tail call";
		break;
	case EXIT_UNKNOWN:
		if (!at->target)
			return false;
		site->shown.exit = DWFIND_EXIT_SHARED_TAIL;
		site->chosen_by = "a jump into other code";
		site->doubt = "the code to which it jumps may come back";
		break;
	default:
		return false;
	}
	site->address = at->address;
	site->shown.branch = at->flow == FLOW_BRANCH ? DWFIND_BRANCH_TAKEN : DWFIND_BRANCH_NONE;
	return true;
}

/* A function that has made a frame must give it up before it leaves. */
static struct dwfind_error *has_frame_at(const struct flow_graph *graph, uint32_t node, bool *has)
{
	const struct dominator *tree;
	TRY(flow_dominators(graph, DOMINATORS, &tree));
	uint32_t stack_pointer = register_bit(image_arch(graph->image)->stack_pointer);
	*has = false;
	for (uint32_t at = graph->entry;
	     !*has && graph->nodes.items[at].falls_through && dominates(tree, at, node); at++) {
		struct instruction instruction;
		TRY(flow_instruction(graph, at, &instruction));
		*has = instruction.flow == FLOW_PLAIN && instruction.has_operands &&
		       instruction.registers_written & stack_pointer;
	}
	return NULL;
}

struct dwfind_error *exits_heed_unknown_jump(const struct flow_graph *graph, uint32_t node,
					     site_list *exits, size_t first)
{
	const struct flow_node *at = &graph->nodes.items[node];
	bool stays = at->exit != EXIT_UNKNOWN || at->target;
	if (!stays)
		TRY(has_frame_at(graph, node, &stays));
	for (size_t i = first; !stays && i < exits->count; i++)
		exits->items[i].doubt = "the function has an indirect jump that may leave it too";
	return NULL;
}

struct dwfind_error *function_exits(const struct flow_graph *graph, struct site model,
				    site_list *exits)
{
	size_t first = exits->count;
	for (uint32_t node = 0; node < graph->nodes.count; node++) {
		struct site site = model;
		if (exit_at_node(graph, node, &site))
			TRY(VECTOR_PUSH(exits, site));
	}
	for (uint32_t node = 0; node < graph->nodes.count; node++)
		TRY(exits_heed_unknown_jump(graph, node, exits, first));
	return NULL;
}
