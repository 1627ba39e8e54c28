/*
 * Compilers spell a switch in many ways, but each computes `base + (TABLE[index] << shift)`. So the
 * jump's operand is traced back through the instructions that made it.
 */
#include "code/jump_tables.h"

enum {
	MOST_CASES = 4096,
	MOST_DEPTH = 6,
	MOST_STEPS_TO_BOUND = 32,
	NO_SLOT = INT32_MIN,
	MOST_STEPS = 4 * MOST_EDGES, /* For all of a function's searches. */
};

/* `constant`, plus an entry of a table if there is a `load`. */
struct term {
	bool is_known;
	uint64_t constant;
	uint32_t load;
	int index; /* The load's register. */
	uint64_t table;
	uint8_t entry_size;
	uint8_t shift;
	bool is_signed;
};

struct table {
	struct term term;
	uint32_t jump;
};

struct tracer {
	const struct flow_graph *graph;
	struct traced {
		uint32_t search; /* The latest that met the node. */
		uint32_t written;
		int32_t spills_to; /* From the stack pointer, or NO_SLOT. */
		bool is_decoded;
	} * nodes;
	uint32_t search;
	size_t steps;
};

static const struct term unknown = {.load = NO_NODE};

static struct term constant(uint64_t value)
{
	return (struct term){.is_known = true, .constant = value, .load = NO_NODE};
}

static bool is_constant(struct term term)
{
	return term.is_known && term.load == NO_NODE;
}

static struct term sum(struct term a, struct term b)
{
	if (!a.is_known || !b.is_known || (!is_constant(a) && !is_constant(b)))
		return unknown;
	struct term result = is_constant(a) ? b : a;
	result.constant = a.constant + b.constant;
	return result;
}

static int32_t slot_of(const struct tracer *tracer, const struct operand *operand)
{
	bool is_slot = operand->kind == OPERAND_MEMORY && operand->index == NO_REGISTER &&
		       operand->base == image_arch(tracer->graph->image)->stack_pointer;
	return is_slot ? (int32_t)operand->value : NO_SLOT;
}

static struct dwfind_error *decode_once(struct tracer *tracer, uint32_t node)
{
	struct traced *traced = &tracer->nodes[node];
	if (traced->is_decoded)
		return NULL;
	struct instruction instruction;
	TRY(flow_instruction(tracer->graph, node, &instruction));
	traced->written = instruction.has_operands ? instruction.registers_written : 0;
	traced->spills_to = NO_SLOT;
	for (unsigned i = 0; i < instruction.operand_count; i++)
		if (instruction.operands[i].is_written &&
		    instruction.operands[i].kind == OPERAND_MEMORY)
			traced->spills_to = slot_of(tracer, &instruction.operands[i]);
	traced->is_decoded = true;
	return NULL;
}

/* The nearest node before `user` that writes a register or a slot. A table is the same on all ways.
 */
static struct dwfind_error *find_writer(struct tracer *tracer, uint32_t user, int number,
					int32_t slot, uint32_t *writer)
{
	AUTO_VECTOR node_list walk = {0};
	TRY(VECTOR_PUSH(&walk, user));
	tracer->search++;
	*writer = NO_NODE;
	for (size_t i = 0; i < walk.count && tracer->steps < MOST_STEPS; i++) {
		FOREACH_PREDECESSOR(source, tracer->graph, walk.items[i]) {
			tracer->steps++;
			if (tracer->nodes[*source].search == tracer->search)
				continue;
			tracer->nodes[*source].search = tracer->search;
			TRY(decode_once(tracer, *source));
			const struct traced *met = &tracer->nodes[*source];
			if (slot == NO_SLOT ? met->written & register_bit(number)
					    : met->spills_to == slot) {
				*writer = *source;
				return NULL;
			}
			uint32_t earlier = *source;
			TRY(VECTOR_PUSH(&walk, earlier));
		}
	}
	return NULL;
}

static struct dwfind_error *trace_operand(struct tracer *tracer, uint32_t node,
					  struct operand operand, unsigned depth,
					  struct term *term);

static struct dwfind_error *trace_register(struct tracer *tracer, uint32_t user, int number,
					   unsigned depth, struct term *term)
{
	*term = number == NO_REGISTER ? constant(0) : unknown;
	uint32_t node = NO_NODE;
	if (number != NO_REGISTER && depth < MOST_DEPTH)
		TRY(find_writer(tracer, user, number, NO_SLOT, &node));
	if (node == NO_NODE)
		return NULL;
	struct instruction writer;
	TRY(flow_instruction(tracer->graph, node, &writer));
	const struct operand *operands = writer.operands;
	if (writer.operand_count < 2 || operands[0].base != number || writer.awaits_relocation)
		return NULL;
	const struct operand *last = &operands[writer.operand_count - 1];
	struct term other;
	switch (writer.operation) {
	case OPERATION_ADDRESS:
		if (last->base == NO_REGISTER && last->index == NO_REGISTER)
			*term = constant((uint64_t)last->value);
		break;
	case OPERATION_MOVE:
	case OPERATION_SIGN_EXTEND:
		TRY(trace_operand(tracer, node, operands[1], depth + 1, term));
		term->is_signed |= writer.operation == OPERATION_SIGN_EXTEND;
		break;
	case OPERATION_ADD:
		TRY(trace_operand(tracer, node, last[-1], depth + 1, &other));
		if (other.is_known)
			TRY(trace_operand(tracer, node, *last, depth + 1, term));
		*term = sum(other, *term);
		break;
	default:
		break;
	}
	return NULL;
}

/* The address of a table that a loop uses may have been spilled. */
static struct dwfind_error *trace_slot(struct tracer *tracer, uint32_t user, int32_t slot,
				       unsigned depth, struct term *term)
{
	uint32_t node;
	TRY(find_writer(tracer, user, NO_REGISTER, slot, &node));
	if (node == NO_NODE)
		return NULL;
	struct instruction store;
	TRY(flow_instruction(tracer->graph, node, &store));
	const struct operand *source = &store.operands[store.operands[0].is_written];
	if (store.operation == OPERATION_MOVE && source->kind == OPERAND_REGISTER)
		TRY(trace_register(tracer, node, source->base, depth, term));
	return NULL;
}

static struct dwfind_error *trace_load(struct tracer *tracer, uint32_t node, struct operand memory,
				       unsigned depth, struct term *term)
{
	if (memory.index == NO_REGISTER || memory.has_segment || memory.size == 0 ||
	    memory.size > sizeof(uint64_t))
		return NULL;
	struct term start;
	int index = memory.index;
	TRY(trace_register(tracer, node, memory.base, depth, &start));
	if (!is_constant(start) && memory.shift == 0) {
		TRY(trace_register(tracer, node, memory.index, depth, &start));
		index = memory.base;
	}
	if (is_constant(start))
		*term = (struct term){.is_known = true,
				      .load = node,
				      .index = index,
				      .table = start.constant + (uint64_t)memory.value,
				      .entry_size = memory.size};
	return NULL;
}

static struct dwfind_error *trace_operand(struct tracer *tracer, uint32_t node,
					  struct operand operand, unsigned depth, struct term *term)
{
	*term = operand.kind == OPERAND_IMMEDIATE ? constant((uint64_t)operand.value) : unknown;
	if (slot_of(tracer, &operand) != NO_SLOT)
		return trace_slot(tracer, node, slot_of(tracer, &operand), depth, term);
	if (operand.kind == OPERAND_MEMORY)
		return trace_load(tracer, node, operand, depth, term);
	if (operand.kind != OPERAND_REGISTER)
		return NULL;
	TRY(trace_register(tracer, node, operand.base, depth, term));
	term->constant <<= operand.shift % 64;
	term->shift = (term->shift + operand.shift) % 64;
	term->is_signed |= operand.is_signed;
	return NULL;
}

/* The number of cases that a comparison of the index lets through to the load, or 0. */
static struct dwfind_error *find_bound(const struct flow_graph *graph, const struct term *term,
				       uint64_t *bound)
{
	enum condition_code passed = CONDITION_NONE;
	int index = term->index;
	*bound = 0;
	for (uint32_t node = term->load, steps = 0; steps < MOST_STEPS_TO_BOUND; steps++) {
		struct node_span sources = neighbours(&graph->predecessors, node);
		if (sources.count != 1)
			break;
		bool is_taken = graph->nodes.items[sources.items[0]].taken == node;
		node = sources.items[0];
		struct instruction at;
		TRY(flow_instruction(graph, node, &at));
		const struct operand *last =
			&at.operands[at.operand_count ? at.operand_count - 1 : 0];
		if (at.flow == FLOW_BRANCH)
			passed = (is_taken ? at.condition : condition_opposite(at.condition)).code;
		if (at.operation == OPERATION_COMPARE && at.operands[0].kind == OPERAND_REGISTER &&
		    at.operands[0].base == index && last->kind == OPERAND_IMMEDIATE &&
		    (passed == CONDITION_BELOW || passed == CONDITION_BELOW_OR_EQUAL)) {
			*bound = (uint64_t)last->value + (passed == CONDITION_BELOW_OR_EQUAL);
			break;
		}
		if (at.flags_written)
			passed = CONDITION_NONE;
		if (!(at.registers_written & register_bit(index)))
			continue;
		if (at.operation != OPERATION_MOVE || last->kind != OPERAND_REGISTER)
			break;
		index = last->base;
	}
	return NULL;
}

/* clang sends the cases that cannot happen there. */
static bool ends_code(const struct flow_graph *graph, uint64_t address)
{
	uint32_t count = flow_nodes_before(graph, address);
	return count > 0 &&
	       graph->nodes.items[count - 1].address + graph->nodes.items[count - 1].size ==
		       address;
}

/* Without a bound, a table ends where the next starts, or where it leads astray. */
static struct dwfind_error *add_cases(const struct flow_graph *graph, const struct table *table,
				      uint64_t limit, edge_list *edges)
{
	const struct term *term = &table->term;
	uint64_t bound;
	TRY(find_bound(graph, term, &bound));
	/* Nearly any short distance leads to an instruction. */
	if (bound == 0 && term->entry_size < sizeof(uint32_t))
		return NULL;
	struct bytes bytes = image_bytes_at(graph->image, term->table);
	if (bytes.size > limit - term->table)
		bytes.size = limit - term->table;
	struct cursor cursor = cursor_over(bytes, image_is_big_endian(graph->image));
	unsigned unused_bits = term->is_signed ? 64 - 8 * term->entry_size : 0;
	for (uint64_t i = 0; i < MOST_CASES && (bound == 0 || i < bound); i++) {
		uint64_t entry = cursor_uint(&cursor, term->entry_size);
		entry = (uint64_t)((int64_t)(entry << unused_bits) >> unused_bits);
		uint64_t target = term->constant + (entry << term->shift);
		uint32_t node = flow_node_at(graph, target);
		if (cursor.failed || (node == NO_NODE && bound == 0 && !ends_code(graph, target)))
			break;
		if (node != NO_NODE && node != graph->entry)
			TRY(VECTOR_PUSH(edges, (struct edge){table->jump, node}));
	}
	return NULL;
}

static int by_address(const void *left, const void *right)
{
	const struct table *a = left, *b = right;
	return a->term.table != b->term.table ? ORDER(a->term.table, b->term.table)
					      : ORDER(a->jump, b->jump);
}

struct dwfind_error *jump_table_edges(const struct flow_graph *graph, edge_list *edges)
{
	AUTO_FREE struct traced *traced = NULL;
	struct tracer tracer = {.graph = graph};
	AUTO_VECTOR VECTOR(struct table) tables = {0};
	for (uint32_t node = 0; node < graph->nodes.count; node++) {
		if (graph->nodes.items[node].flow != FLOW_INDIRECT_JUMP)
			continue;
		if (!traced)
			TRY_ALLOC(tracer.nodes = traced =
					  calloc(graph->nodes.count, sizeof(*traced)));
		struct instruction jump;
		struct table table = {unknown, node};
		TRY(flow_instruction(graph, node, &jump));
		if (jump.operand_count == 1 && !jump.awaits_relocation)
			TRY(trace_operand(&tracer, node, jump.operands[0], 0, &table.term));
		if (table.term.load != NO_NODE)
			TRY(VECTOR_PUSH(&tables, table));
	}
	VECTOR_SORT(&tables, by_address);
	VECTOR_FOREACH(table, &tables) {
		size_t next = PARTITION_POINT(i, tables.count,
					      tables.items[i].term.table <= table->term.table);
		uint64_t limit = next < tables.count ? tables.items[next].term.table : UINT64_MAX;
		if (edges->count < MOST_EDGES &&
		    neighbours(&graph->successors, table->jump).count == 0)
			TRY(add_cases(graph, table, limit, edges));
	}
	return NULL;
}
