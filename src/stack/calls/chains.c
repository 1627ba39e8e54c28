#include "stack/calls/chains.h"

enum {
	MAX_STUBS = 2, /* A slot may lead to the program's stub, which is the function's address. */
	ANYWHERE = MAX_CHAIN_ROUTINES,
	NOWHERE,
};

/* A function that tail calls lead to. The first is the target of the call. */
struct node {
	const struct routine *routine;
	uint64_t bias;
	size_t first_edge; /* It has one for each of its tail calls. */
};

struct search {
	struct trace *trace;
	struct process_reader process;
	struct node nodes[MAX_CHAIN_ROUTINES];
	size_t count;
	VECTOR(uint8_t) edges; /* The node that each leads to, or ANYWHERE or NOWHERE. */
};

/* Which nodes lead to the goal. ANYWHERE and NOWHERE count among them. */
struct reach {
	bool leads[NOWHERE + 1];
};

static bool read_slot(struct search *search, uint64_t slot, uint64_t *address)
{
	struct memory memory = process_memory(&search->process);
	return memory_read_word(&memory, search->trace->arch, slot, address);
}

static struct dwfind_error *add_node(struct search *search, struct file_point point, uint8_t *node)
{
	const struct routine *routine;
	TRY(routine_at(&search->trace->routines, point.image, point.address, &routine));
	if (!routine)
		return NULL;
	for (*node = 0; *node < search->count; ++*node)
		if (is_same_routine(search->nodes[*node].routine, routine))
			return NULL;
	if (search->count < MAX_CHAIN_ROUTINES)
		search->nodes[search->count++] = (struct node){routine, point.bias, 0};
	return NULL;
}

/* The process's own slots say where stubs lead, whatever was interposed or chosen by an ifunc. */
static struct dwfind_error *node_at(struct search *search, uint64_t address, uint8_t *node)
{
	struct image *left = NULL;
	*node = ANYWHERE;
	for (unsigned stubs = 0; stubs <= MAX_STUBS; stubs++) {
		struct file_point point;
		TRY(thread_code_at(search->process.modules, search->process.thread, address,
				   &point));
		if (!point.image)
			return NULL;
		if (!is_in_stubs(point.image, point.address))
			return add_node(search, point, node);
		/* A slot leads back to its file's stubs until it is first used. */
		if (point.image == left) {
			*node = NOWHERE;
			return NULL;
		}
		left = point.image;
		uint64_t slot = stub_slot_at(point.image, point.address);
		if (!slot || !read_slot(search, slot + point.bias, &address))
			return NULL;
	}
	return NULL;
}

static struct dwfind_error *add_edges(struct search *search, struct node *from)
{
	from->first_edge = search->edges.count;
	VECTOR_FOREACH(call, &from->routine->tail_calls) {
		const struct dwfind_term *target = call->target;
		uint64_t address = target->number + from->bias;
		uint8_t node = ANYWHERE;
		if (target->kind == DWFIND_TERM_ADDRESS ||
		    (target->kind == DWFIND_TERM_LOAD &&
		     read_slot(search, target->operands[0]->number + from->bias, &address)))
			TRY(node_at(search, address, &node));
		TRY(VECTOR_PUSH(&search->edges, node));
	}
	return NULL;
}

/* The number of a node's tail calls that lead to the goal, and the last of them. */
static size_t count_ways(const struct search *search, const struct reach *reach, size_t node,
			 size_t *last)
{
	const struct node *from = &search->nodes[node];
	size_t count = 0;
	for (size_t i = 0; i < from->routine->tail_calls.count; i++) {
		if (reach->leads[search->edges.items[from->first_edge + i]]) {
			*last = i;
			count++;
		}
	}
	return count;
}

static struct reach reach_of(const struct search *search, size_t goal, bool takes_unknown)
{
	struct reach reach = {0};
	size_t last;
	reach.leads[goal] = true;
	reach.leads[ANYWHERE] = takes_unknown;
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		for (size_t node = search->count; node-- > 0;)
			if (!reach.leads[node] && count_ways(search, &reach, node, &last))
				reach.leads[node] = has_grown = true;
	}
	return reach;
}

/* `goal` is ANYWHERE where no known jump leads to the function. */
static void follow(const struct search *search, size_t goal, struct chain *chain)
{
	struct reach possible = reach_of(search, goal, true);
	size_t node = 0, way;
	while (node != goal) {
		const struct node *from = &search->nodes[node];
		size_t ways = count_ways(search, &possible, node, &way);
		const struct tail_call *call =
			ways == 1 ? &from->routine->tail_calls.items[way] : NULL;
		chain->has_gap = ways > 0;
		if (!call || !call->is_certain)
			return;
		chain->jumps[chain->count++] = call->end + from->bias;
		node = search->edges.items[from->first_edge + way];
		if (node == ANYWHERE)
			return;
	}
	/* Any indirect jump might lead back to the function, so only a known way is worth a gap. */
	struct reach known = reach_of(search, goal, false);
	chain->has_gap = count_ways(search, &known, goal, &way) > 0;
	chain->is_whole = count_ways(search, &possible, goal, &way) == 0;
}

static struct dwfind_error *search_chain(struct search *search, uint64_t target,
					 const struct routine *callee, struct chain *chain)
{
	uint8_t first;
	size_t goal = ANYWHERE;
	TRY(node_at(search, target, &first));
	for (size_t node = 0; node < search->count; node++) {
		TRY(add_edges(search, &search->nodes[node]));
		if (is_same_routine(search->nodes[node].routine, callee))
			goal = node;
	}
	if (search->count)
		follow(search, goal, chain);
	return TAKE(search->process.error);
}

struct dwfind_error *chain_to_frame(struct trace *trace, uint64_t target,
				    const struct traced_frame *callee, struct chain *chain)
{
	const struct routine *routine;
	chain->count = 0;
	chain->has_gap = chain->is_whole = false;
	TRY(routine_at(&trace->routines, callee->place->module->image, frame_lookup_address(callee),
		       &routine));
	if (!routine)
		return NULL;
	struct search search = {trace,
				.process = {.modules = &trace->places.modules, &trace->thread}};
	struct dwfind_error *error =
		search_chain(&search, space_plain_address(trace->thread.space, trace->arch, target),
			     routine, chain);
	error_release(&search.process.error);
	vector_release(&search.edges);
	return error;
}

bool is_called_from(const struct traced_frame *callee, const struct traced_frame *caller)
{
	return frame_has_image(callee) && frame_has_image(caller) && !callee->frame.gap &&
	       frame_is_at_return(caller) && !caller->frame.is_signal_trampoline;
}
