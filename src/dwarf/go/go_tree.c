/* The tree of a Go unit's functions, each followed by the calls that were inlined into it. */
#include "dwarf/go/go_units.h"

#include "base/limits.h"
#include "go/inlining.h"

#include <dwarf.h>
#include <sys/param.h>

/* The function itself is node 0, and each call is the node after its number. */
struct node {
	uint32_t parent;
	uint32_t depth;
	uint32_t size;	     /* In nodes, with its descendants. */
	uint32_t index;	     /* In the tree. */
	uint32_t next_child; /* The index for that. */
	uint32_t file;	     /* Of its first own instruction, or NO_INDEX. */
	uint32_t last_piece; /* Or NO_INDEX. */
};

/* Code of a node, or of its descendants. */
struct piece {
	uint32_t node;
	uint32_t start;
	uint32_t end;
};

struct builder {
	struct function_tree *tree;
	const struct go_function *function;
	go_place_list places;
	go_call_list calls;
	VECTOR(struct node) nodes;
	VECTOR(struct piece) pieces;
};

static void builder_release(struct builder *builder)
{
	vector_release(&builder->places);
	vector_release(&builder->calls);
	vector_release(&builder->nodes);
	vector_release(&builder->pieces);
}

static uint32_t node_of(int32_t call)
{
	return call < 0 ? 0 : (uint32_t)call + 1;
}

static struct dwfind_error *make_nodes(struct builder *builder)
{
	struct node node = {
		.parent = NO_INDEX, .size = 1, .file = NO_INDEX, .last_piece = NO_INDEX};
	builder->nodes.count = 0;
	TRY(VECTOR_PUSH(&builder->nodes, node));
	VECTOR_FOREACH(call, &builder->calls) {
		node.parent = node_of(call->parent);
		node.depth = builder->nodes.items[node.parent].depth + 1;
		if (node.depth >= MAX_DIE_DEPTH)
			return go_function_damaged(builder->function,
						   "its inlined calls nest deeper than the limit");
		TRY(VECTOR_PUSH(&builder->nodes, node));
	}
	return NULL;
}

/* Go lists a call anywhere after its parent, but a tree has each subtree in one run. */
static void number_nodes(struct builder *builder)
{
	struct node *nodes = builder->nodes.items;
	for (size_t i = builder->nodes.count; i-- > 1;)
		nodes[nodes[i].parent].size += nodes[i].size;
	nodes[0].index = (uint32_t)builder->tree->functions.count;
	VECTOR_FOREACH(node, &builder->nodes) {
		if (node->parent != NO_INDEX) {
			node->index = nodes[node->parent].next_child;
			nodes[node->parent].next_child += node->size;
		}
		node->next_child = node->index + 1;
	}
}

static struct dwfind_error *add_place(struct builder *builder, const struct go_place *place)
{
	struct node *nodes = builder->nodes.items;
	uint32_t own = node_of(place->call);
	if (nodes[own].file == NO_INDEX)
		nodes[own].file = (uint32_t)place->file;
	for (uint32_t i = own; i != NO_INDEX; i = nodes[i].parent) {
		uint32_t last = nodes[i].last_piece;
		if (last != NO_INDEX && builder->pieces.items[last].end == place->start) {
			builder->pieces.items[last].end = place->end;
			continue;
		}
		nodes[i].last_piece = (uint32_t)builder->pieces.count;
		TRY(VECTOR_PUSH(&builder->pieces, (struct piece){i, place->start, place->end}));
	}
	return NULL;
}

static struct function_die die_for(const struct builder *builder, size_t number)
{
	const struct node *node = &builder->nodes.items[number];
	struct function_die die = {
		.id = die_id_in(builder->tree->unit, node->index + 1),
		.name = builder->function->name,
		.parent = NO_INDEX,
		.end = node->index + node->size,
		.scope = NO_INDEX,
		.decl_file = node->file,
		.decl_line = builder->function->start_line,
		.call_file = NO_INDEX,
		.is_external = true,
	};
	if (number == 0)
		return die;
	const struct go_call *call = &builder->calls.items[number - 1];
	die.name = call->name;
	die.parent = builder->nodes.items[node->parent].index;
	die.decl_line = call->start_line;
	die.call_file = (uint32_t)call->file;
	die.call_line = (uint32_t)MAX(call->line, 0);
	die.is_inlined = true;
	return die;
}

static int by_node(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;
	return ORDER(a->node, b->node) ?: ORDER(a->start, b->start);
}

static struct dwfind_error *add_dies(struct builder *builder)
{
	struct function_tree *tree = builder->tree;
	const struct node *nodes = builder->nodes.items;
	TRY(VECTOR_RESERVE(&tree->functions, builder->nodes.count));
	for (size_t i = 0; i < builder->nodes.count; i++)
		tree->functions.items[nodes[i].index] = die_for(builder, i);
	tree->functions.count += builder->nodes.count;

	VECTOR_SORT(&builder->pieces, by_node);
	uint64_t entry = builder->function->entry;
	VECTOR_FOREACH(piece, &builder->pieces) {
		struct function_die *die = &tree->functions.items[nodes[piece->node].index];
		if (die->range_count++ == 0)
			die->first_range = (uint32_t)tree->ranges.count;
		TRY(VECTOR_PUSH(&tree->ranges,
				(struct range){entry + piece->start, entry + piece->end}));
	}
	return NULL;
}

static struct dwfind_error *add_function(struct builder *builder, const struct go_tables *tables)
{
	TRY(go_places_read(tables, builder->function, &builder->places));
	TRY(go_calls_read(tables, builder->function, &builder->places, &builder->calls));
	TRY(make_nodes(builder));
	number_nodes(builder);
	builder->pieces.count = 0;
	VECTOR_FOREACH(place, &builder->places)
		TRY(add_place(builder, place));
	return add_dies(builder);
}

struct dwfind_error *go_unit_functions(const struct unit *unit, struct function_tree *tree)
{
	*tree = (struct function_tree){.unit = unit, .language = DW_LANG_Go};
	CLEANUP(builder_release) struct builder builder = {.tree = tree};
	VECTOR_FOREACH(function, &unit->go->functions) {
		builder.function = function;
		struct dwfind_error *error = add_function(&builder, unit->go->tables);
		if (error) {
			function_tree_release(tree);
			return error_prefix(error, "%s", image_path(debuginfo_image(unit->info)));
		}
	}
	return NULL;
}
