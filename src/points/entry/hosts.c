#include "points/entry/hosts.h"

#include "base/parallel.h"
#include "dwarf/losses.h"

uint64_t host_size(const struct host *host)
{
	uint64_t size = 0;
	VECTOR_FOREACH(range, &host->ranges)
		size += range->high - range->low;
	return size;
}

struct dwfind_error *host_rows(const struct host *host, struct line_bounds bounds,
			       enum row_choice choice, owned_row_list *rows)
{
	const struct definition *definition = host->definition;
	struct copies copies = {definition->file, definition->decl_line, definition->base_name,
				host->ranges, host->instances};
	return copies_rows(&copies, bounds, choice, rows);
}

static int by_die(const void *left, const void *right)
{
	const struct instance *a = *(const struct instance *const *)left;
	const struct instance *b = *(const struct instance *const *)right;
	return a->die != b->die ? ORDER(a->die->id, b->die->id) : ORDER(a->entry, b->entry);
}

struct dwfind_error *hosts_gather(const struct definition *definition, struct hosts *hosts)
{
	VECTOR_FOREACH(instance, &definition->instances)
		if (instance->die)
			TRY(VECTOR_PUSH(&hosts->instances, instance));
	VECTOR_SORT(&hosts->instances, by_die);
	struct host *last = NULL;
	VECTOR_FOREACH(at, &hosts->instances) {
		const struct function_tree *tree = (*at)->tree;
		const struct function_die *outer = function_outermost(tree, (*at)->die);
		if (!last || last->tree != tree)
			TRY(VECTOR_PUSH(&hosts->unit_starts, hosts->all.count));
		if (!last || last->die != outer || outer->range_count == 0) {
			struct range_span ranges = outer->range_count > 0
							   ? function_ranges(tree, outer)
							   : (*at)->ranges;
			TRY(VECTOR_PUSH(&hosts->all, (struct host){definition, tree, outer, ranges,
								   .instances.items = at}));
			last = &hosts->all.items[hosts->all.count - 1];
		}
		last->instances.count++;
	}
	return NULL;
}

void hosts_release(struct hosts *hosts)
{
	vector_release(&hosts->all);
	vector_release(&hosts->instances);
	vector_release(&hosts->unit_starts);
}

struct visit {
	const struct hosts *hosts;
	host_step *step;
	void *data;
	struct unit_losses *losses;
};

static struct dwfind_error *visit_unit(void *data, size_t index)
{
	const struct visit *visit = data;
	const struct host *all = visit->hosts->all.items;
	size_t first = visit->hosts->unit_starts.items[index];
	struct dwfind_error *error = NULL;
	for (size_t i = first;
	     !error && i < visit->hosts->all.count && all[i].tree == all[first].tree; i++)
		error = visit->step(visit->data, &all[i], i);
	return unit_losses_add(visit->losses, all[first].tree->unit, error);
}

struct dwfind_error *hosts_visit(struct site_set *set, const struct hosts *hosts, host_step *step,
				 void *data)
{
	AUTO_LOSSES struct unit_losses losses = {0};
	TRY(parallel_for(image_context(set->image)->jobs, hosts->unit_starts.count, visit_unit,
			 &(struct visit){hosts, step, data, &losses}));
	if (losses.count == 0)
		return NULL;
	return unit_losses_add_caveat(&losses, hosts->all.items->tree->unit->info,
				      site_caveats(set, NULL));
}
