/* Many functions are inlined into one, so each is decoded once for the image. */
#include "base/map.h"
#include "base/parallel.h"
#include "points/flow/flow_graph.h"

static void graph_free(struct flow_graph **graph)
{
	if (*graph)
		flow_graph_release(*graph);
	free(TAKE(*graph));
}

/* An image's graphs by DIE. One with no nodes records a refusal. */
struct graphs {
	pthread_mutex_t lock;
	struct map by_die;
};

static struct dwfind_error *graphs_create(struct image *image, void **value)
{
	(void)image;
	struct graphs *graphs = calloc(1, sizeof(*graphs));
	TRY_ALLOC(graphs);
	pthread_mutex_init(&graphs->lock, NULL);
	*value = graphs;
	return NULL;
}

static void graphs_destroy(void *value)
{
	struct graphs *graphs = value;
	for (size_t i = 0; i < graphs->by_die.capacity; i++) {
		struct flow_graph *graph = graphs->by_die.slots[i].value;
		graph_free(&graph);
	}
	map_release(&graphs->by_die);
	pthread_mutex_destroy(&graphs->lock);
	free(graphs);
}

static const struct flow_graph *graphs_find(struct graphs *graphs, die_id id)
{
	HOLD_LOCK(&graphs->lock);
	return map_get(&graphs->by_die, id);
}

static struct dwfind_error *graphs_add(struct graphs *graphs, const struct function_tree *tree,
				       const struct function_die *die)
{
	CLEANUP(graph_free) struct flow_graph *graph = calloc(1, sizeof(*graph));
	TRY_ALLOC(graph);
	AUTO_ERROR struct dwfind_error *error = flow_graph_read(tree, die, graph);
	if (error && dwfind_error_code(error) != DWFIND_ERROR_REFUSED)
		return TAKE(error);
	if (error)
		flow_graph_release(graph);
	HOLD_LOCK(&graphs->lock);
	if (!map_get(&graphs->by_die, die->id)) {
		TRY(map_put(&graphs->by_die, die->id, graph));
		graph = NULL;
	}
	return NULL;
}

struct dwfind_error *function_flow_graph(const struct function_tree *tree,
					 const struct function_die *die,
					 const struct flow_graph **graph)
{
	static const struct image_extra kind = {graphs_create, graphs_destroy};
	void *graphs;
	TRY(image_extra(debuginfo_image(tree->unit->info), &kind, &graphs));
	if (!graphs_find(graphs, die->id))
		TRY(graphs_add(graphs, tree, die));
	const struct flow_graph *found = graphs_find(graphs, die->id);
	*graph = found->nodes.count > 0 ? found : NULL;
	return NULL;
}
