#include "stack/calls/clobbers.h"

#include "functions/function_graph.h"

enum {
	MAX_REACHED = 16,
};

static const struct clobbers everything = {UINT32_MAX, true};

/* The functions that a call can run. */
struct reached {
	struct routines *routines;
	struct image *image;
	const struct flow_graph *graphs[MAX_REACHED];
	size_t count;
	bool is_open; /* There may be others. */
};

static struct dwfind_error *reach(struct reached *reached, uint64_t address)
{
	const struct routine *routine;
	const struct function_graph *graph = NULL;
	TRY(routine_at(reached->routines, reached->image, address, &routine));
	if (routine && routine->function.die && routine->entry == address)
		TRY(function_graph(routine->function.tree, routine->function.die, &graph));
	for (size_t i = 0; graph && i < reached->count; i++)
		if (reached->graphs[i] == &graph->flow)
			return NULL;
	if (!graph || reached->count == MAX_REACHED)
		reached->is_open = true;
	else
		reached->graphs[reached->count++] = &graph->flow;
	return NULL;
}

static struct dwfind_error *reach_callees(struct reached *reached, const struct flow_graph *graph)
{
	VECTOR_FOREACH(node, &graph->nodes) {
		bool leaves = node->exit >= EXIT_TAIL_CALL && node->exit <= EXIT_NO_RETURN_CALL;
		if (!reached->is_open && (leaves || node->flow == FLOW_CALL))
			TRY(reach(reached, node->target));
	}
	return NULL;
}

static struct dwfind_error *add_written(const struct flow_graph *graph, struct clobbers *clobbers)
{
	for (uint32_t node = 0; node < graph->nodes.count; node++) {
		struct instruction instruction;
		TRY(flow_instruction(graph, node, &instruction));
		if (!instruction.has_operands) {
			*clobbers = everything;
			break;
		}
		clobbers->general |= instruction.registers_written;
		for (size_t i = 0; i < instruction.operand_count; i++)
			clobbers->has_others |= instruction.operands[i].kind == OPERAND_OTHER;
	}
	return NULL;
}

static struct dwfind_error *find_clobbers(struct reached *reached, uint64_t target,
					  struct clobbers *clobbers)
{
	TRY(reach(reached, target));
	for (size_t i = 0; i < reached->count && !reached->is_open; i++)
		TRY(reach_callees(reached, reached->graphs[i]));
	/* The call itself writes the link register. */
	*clobbers = (struct clobbers){
		.general = register_bit(image_arch(reached->image)->link_register)};
	if (reached->is_open)
		*clobbers = everything;
	for (size_t i = 0; i < reached->count && !reached->is_open; i++)
		TRY(add_written(reached->graphs[i], clobbers));
	return NULL;
}

struct dwfind_error *clobbers_before(struct routines *routines, const struct place *place,
				     struct clobbers *clobbers)
{
	struct clobbers *kept = map_get(&routines->clobbers, (uintptr_t)place);
	*clobbers = kept ? *kept : everything;
	if (kept)
		return NULL;
	const struct call *call;
	struct reached reached = {.routines = routines, place->module->image};
	TRY(call_before(routines, place, &call));
	TRY_ALLOC(kept = arena_copy(&routines->arena, &everything, 1, sizeof(everything)));
	if (call->target->kind == DWFIND_TERM_ADDRESS)
		TRY(find_clobbers(&reached, call->target->number, kept));
	*clobbers = *kept;
	return map_put(&routines->clobbers, (uintptr_t)place, kept);
}
