#include "points/flow/jump_tables.h"

#include <elf.h>

enum {
	NOTRACK = 0x3e,
	REX_MASK = 0xf0,
	REX = 0x40,
	REX_R = 0x04,
	REX_B = 0x01,
	MOVSLQ = 0x63,
	LEA = 0x8d,
	JUMP_GROUP = 0xff,
	RM_HAS_SIB = 4,
	RM_DISPLACEMENT = 5, /* In mode 0: from the next instruction, or as a SIB's base, from 0. */
	SCALE_4 = 2,
	SCALE_8 = 3,
	HIGH_REGISTERS = 8,
	/* How far the load of a table's entry may stand before its jump, and the table's address.
	 */
	MOST_STEPS_TO_LOAD = 8,
	MOST_STEPS_TO_ADDRESS = 4096,
	MOST_CASES = 4096,
};

/* The fields of an instruction with a one-byte opcode and a memory operand. */
struct encoding {
	uint8_t opcode, mode, reg, rm, scale, base;
	int32_t displacement;
	uint64_t end; /* Where there is a 32-bit displacement, the address after it. */
};

struct table {
	uint64_t address;
	uint32_t jump;
	bool is_relative; /* Of 4-byte distances from its start; else of 8-byte addresses. */
};

static struct encoding encoding_at(const struct image *image, uint64_t address)
{
	struct bytes code = image_bytes_at(image, address);
	struct cursor cursor = cursor_over(code, false);
	uint8_t byte = cursor_u8(&cursor), rex = 0;
	if (byte == NOTRACK)
		byte = cursor_u8(&cursor);
	if ((byte & REX_MASK) == REX) {
		rex = byte;
		byte = cursor_u8(&cursor);
	}
	uint8_t modrm = cursor_u8(&cursor);
	uint8_t sib = (modrm & 7) == RM_HAS_SIB ? cursor_u8(&cursor) : 0;
	struct encoding encoding = {
		.opcode = byte,
		.mode = modrm >> 6,
		.reg = (modrm >> 3 & 7) | (rex & REX_R ? HIGH_REGISTERS : 0),
		.rm = modrm & 7,
		.scale = sib >> 6,
		.base = (sib & 7) | (rex & REX_B ? HIGH_REGISTERS : 0),
		.displacement = (int32_t)cursor_u32(&cursor),
	};
	encoding.end = address + (code.size - cursor_left(&cursor));
	return encoding;
}

/* The address that the nearest `lea DISTANCE(%rip)` before a node puts in a register, or 0. */
static uint64_t address_in(const struct image *image, const struct flow_graph *graph, uint32_t node,
			   uint8_t reg)
{
	for (uint32_t steps = 1; steps <= node && steps <= MOST_STEPS_TO_ADDRESS; steps++) {
		struct encoding lea = encoding_at(image, graph->nodes.items[node - steps].address);
		if (lea.opcode == LEA && lea.mode == 0 && lea.rm == RM_DISPLACEMENT &&
		    lea.reg == reg)
			return lea.end + (uint64_t)lea.displacement;
	}
	return 0;
}

/* `jmp *TABLE(,%i,8)`, or `movslq (%t,%i,4),%r; add %t,%r; jmp *%r`. Else the address is 0. */
static struct table table_of(const struct image *image, const struct flow_graph *graph,
			     uint32_t jump)
{
	const struct flow_node *nodes = graph->nodes.items;
	struct encoding own = encoding_at(image, nodes[jump].address);
	if (own.opcode == JUMP_GROUP && own.mode == 0 && own.scale == SCALE_8 &&
	    own.base == RM_DISPLACEMENT)
		return (struct table){(uint64_t)own.displacement, jump, false};
	for (uint32_t steps = 1; steps <= jump && steps <= MOST_STEPS_TO_LOAD; steps++) {
		if (nodes[jump - steps].flow != FLOW_PLAIN)
			break;
		struct encoding load = encoding_at(image, nodes[jump - steps].address);
		if (load.opcode == MOVSLQ && load.scale == SCALE_4)
			return (struct table){address_in(image, graph, jump - steps, load.base),
					      jump, true};
	}
	return (struct table){0};
}

/* A table's length is not recorded. It ends where the next starts, or where it leads astray. */
static struct dwfind_error *add_cases(const struct image *image, const struct flow_graph *graph,
				      const struct table *table, uint64_t limit, edge_list *edges)
{
	struct bytes bytes = image_bytes_at(image, table->address);
	if (bytes.size > limit - table->address)
		bytes.size = limit - table->address;
	struct cursor cursor = cursor_over(bytes, false);
	for (unsigned i = 0; i < MOST_CASES; i++) {
		uint64_t target = table->is_relative
					  ? table->address + (uint64_t)(int32_t)cursor_u32(&cursor)
					  : cursor_u64(&cursor);
		uint32_t node = flow_node_at(graph, target);
		if (cursor.failed || node == NO_INDEX)
			break;
		TRY(VECTOR_PUSH(edges, (struct edge){table->jump, node}));
	}
	return NULL;
}

static int by_address(const void *left, const void *right)
{
	return ORDER(((const struct table *)left)->address, ((const struct table *)right)->address);
}

struct dwfind_error *jump_table_edges(const struct image *image, const struct flow_graph *graph,
				      edge_list *edges)
{
	if (image_arch(image)->elf_machine != EM_X86_64)
		return NULL;
	AUTO_VECTOR VECTOR(struct table) tables = {0};
	for (uint32_t node = 0; node < graph->nodes.count; node++) {
		if (graph->nodes.items[node].flow != FLOW_INDIRECT_JUMP)
			continue;
		struct table table = table_of(image, graph, node);
		if (table.address != 0)
			TRY(VECTOR_PUSH(&tables, table));
	}
	VECTOR_SORT(&tables, by_address);
	VECTOR_FOREACH(table, &tables) {
		size_t next =
			PARTITION_POINT(i, tables.count, tables.items[i].address <= table->address);
		uint64_t limit = next < tables.count ? tables.items[next].address : UINT64_MAX;
		if (edges->count < MOST_EDGES)
			TRY(add_cases(image, graph, table, limit, edges));
	}
	return NULL;
}
