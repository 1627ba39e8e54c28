#include "code/kernel_edges.h"

#include "code/kernel_tables.h"

static uint64_t end_of(const struct flow_node *node)
{
	return node->address + node->size;
}

static void make_branch(struct flow_node *node, uint64_t target)
{
	node->flow = FLOW_BRANCH;
	node->condition = CONDITION_UNKNOWN;
	node->target = target;
	node->exit = EXIT_UNKNOWN;
	node->falls_through = true;
}

/* Until it is patched, static_cpu_has() jumps to a test: `testb; jnz YES; jmp NO`. */
static struct dwfind_error *follow_feature_test(struct image *image, struct flow_node *node)
{
	enum {
		LONGEST_TEST = 32,
	};
	AUTO_CODE_READER struct code_reader reader = {0};
	TRY(code_reader_open(&reader, image,
			     (struct range){node->target, node->target + LONGEST_TEST},
			     DECODE_FLOW));
	uint64_t yes = 0;
	while (code_reader_next(&reader) && reader.instruction.flow != FLOW_JUMP)
		if (reader.instruction.flow == FLOW_BRANCH)
			yes = reader.instruction.target;
	uint64_t no = reader.instruction.target;
	if (yes && reader.instruction.flow == FLOW_JUMP &&
	    (yes == end_of(node) || no == end_of(node)))
		make_branch(node, yes == end_of(node) ? no : yes);
	return NULL;
}

/* On arm64, a jump and a no-op are each other's alternatives. */
static struct dwfind_error *follow_alternative(struct image *image, uint64_t replacement,
					       struct flow_node *node)
{
	struct instruction other;
	TRY(code_read_at(image, replacement, &other));
	if (node->flow == FLOW_JUMP && other.flow != FLOW_JUMP)
		make_branch(node, node->target);
	else if (node->flow == FLOW_NOP && other.flow == FLOW_JUMP && other.has_target)
		make_branch(node, other.target);
	return NULL;
}

static struct dwfind_error *apply_to(struct flow_graph *graph, const struct kernel_tables *tables,
				     struct flow_node *node)
{
	uint64_t onward;
	if (node->flow == FLOW_PLAIN) {
		onward = kernel_table_onward(tables, TABLE_EXCEPTIONS, node->address);
		if (onward && onward != end_of(node) && flow_node_at(graph, onward) != NO_NODE)
			make_branch(node, onward);
	} else if (node->flow == FLOW_TRAP) {
		if (kernel_table_onward(tables, TABLE_BUGS, node->address)) {
			node->flow = FLOW_CALL;
			node->exit = EXIT_NONE;
			node->falls_through = true;
		}
	} else if (node->flow == FLOW_NOP || node->flow == FLOW_JUMP) {
		const struct section *section = image_section_at(graph->image, node->target);
		if ((onward = kernel_table_onward(tables, TABLE_JUMP_LABELS, node->address)))
			make_branch(node, onward);
		else if ((onward = kernel_table_onward(tables, TABLE_ALTERNATIVES, node->address)))
			return follow_alternative(graph->image, onward, node);
		else if (node->target && section && strcmp(section->name, ".altinstr_aux") == 0)
			return follow_feature_test(graph->image, node);
	}
	return NULL;
}

struct dwfind_error *apply_kernel_tables(struct flow_graph *graph)
{
	if (image_kind(graph->image) == IMAGE_PROGRAM)
		return NULL;
	const struct kernel_tables *tables;
	TRY(image_kernel_tables(graph->image, &tables));
	VECTOR_FOREACH(node, &graph->nodes)
		TRY(apply_to(graph, tables, node));
	return NULL;
}
