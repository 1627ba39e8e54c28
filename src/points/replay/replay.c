#include "points/replay/replay.h"

#include "points/replay/path_lines.h"

struct replay {
	struct image *image;
	struct map by_die;
	VECTOR(struct replayed_copy *) copies;
	struct arena arena;

	/* Room for one call. */
	struct trail trail;
	timed_line_list lines;
	VECTOR(const struct dwfind_path_line *) items;
	struct dwfind_path path;
};

/* A copy of the function, or a part that GCC split off it, which a call of the copy goes on in. */
struct replayed_copy {
	struct route route;
	struct scripts scripts;
	VECTOR(const struct replayed_copy *) parts;
};

static struct replayed_copy *copy_of(const struct replay *replay, const struct function_die *die)
{
	return map_get(&replay->by_die, (uintptr_t)die);
}

static struct dwfind_error *open_copy(struct replay *replay, struct site model)
{
	struct replayed_copy *copy;
	TRY_ALLOC(copy = ARENA_NEW(&replay->arena, struct replayed_copy, 1));
	TRY(VECTOR_PUSH(&replay->copies, copy));
	model.is_entry = model.is_early = false;
	TRY(route_open(&copy->route, model));
	return map_put(&replay->by_die, (uintptr_t)model.die, copy);
}

static bool hands_over(const struct route *route, uint32_t node, const struct instance *part)
{
	const struct flow_node *at = &route->flow->nodes.items[node];
	return at->target == instance_start(part) && at->taken == NO_NODE &&
	       !route->nodes[node].is_end && !route->nodes[node].ends_if_taken;
}

static struct dwfind_error *add_part(struct replay *replay, struct replayed_copy *copy,
				     const struct instance *part)
{
	struct site model = copy->route.model;
	model.instance = part;
	model.tree = part->tree;
	model.die = part->die;
	if (!copy_of(replay, part->die))
		TRY(open_copy(replay, model));
	struct replayed_copy *found = copy_of(replay, part->die);
	if (!found->route.flow)
		return NULL;
	TRY(route_add_entry(&found->route, part->entry));
	return VECTOR_PUSH(&copy->parts, found);
}

static struct dwfind_error *find_parts(struct replay *replay, struct replayed_copy *copy)
{
	const struct route *route = &copy->route;
	VECTOR_FOREACH(part, &route->model.definition->instances) {
		if (part->kind != INSTANCE_CONTINUATION || !part->symbol || !part->die ||
		    part->is_moved_body || part->die == route->model.die)
			continue;
		bool is_called = false;
		VECTOR_FOREACH(node, &route->members)
			is_called |= hands_over(route, *node, part);
		if (is_called)
			TRY(add_part(replay, copy, part));
	}
	return NULL;
}

static struct dwfind_error *watch_copy(struct replay *replay, struct replayed_copy *copy,
				       struct armourer armourer)
{
	TRY(scripts_read(replay->image, &copy->route.model, &copy->scripts));
	VECTOR_FOREACH(script, &copy->scripts.all)
		VECTOR_FOREACH(run, &script->passages.runs)
			if (run->select)
				TRY(route_watch_move(&copy->route, run->node, armourer));
	return route_watch_forks(&copy->route, armourer);
}

static struct dwfind_error *add_caveats(const struct replay *replay, struct site_set *entries)
{
	const struct site *unread = NULL, *by_rows = NULL;
	VECTOR_FOREACH(entry, &entries->sites) {
		const struct replayed_copy *copy = entry->die ? copy_of(replay, entry->die) : NULL;
		const struct script *script = copy ? copy->scripts.all.items : NULL;
		if (!script || !script->function)
			unread = entry;
		else if (!has_statements(script->function))
			by_rows = entry;
	}
	if (unread)
		TRY(caveat_warn(
			site_caveats(entries, NULL), "no-path",
			"some calls of %s have no lines: their code has no debuginfo, cannot "
			"be decoded, or is too big",
			unread->shown.function));
	if (!by_rows)
		return NULL;
	bool is_c = language_of_path(by_rows->definition->file->path) == LANGUAGE_C;
	return caveat_suggest(
		site_caveats(entries, NULL), DWFIND_MESSAGE_WARNING,
		is_c ? REMEDY(ADD_SOURCE_DIR, NULL) : NULL, "path-by-rows",
		"%s is read by its line table alone, since %s; so lines with no code of "
		"their own are missing, and others show wherever their code was moved",
		by_rows->shown.function,
		is_c ? "no source is found that fits it"
		     : "only statements of C and C++ are understood");
}

struct dwfind_error *replay_plan(struct site_set *entries, const struct site_set *exits,
				 struct armourer armourer, struct replay **made)
{
	struct replay *replay = *made = calloc(1, sizeof(*replay));
	TRY_ALLOC(replay);
	replay->image = entries->image;
	VECTOR_FOREACH(entry, &entries->sites)
		if (entry->die && !copy_of(replay, entry->die))
			TRY(open_copy(replay, *entry));
	VECTOR_FOREACH(exit, &exits->sites) {
		struct replayed_copy *copy = exit->die ? copy_of(replay, exit->die) : NULL;
		if (copy && copy->route.flow && exit->shown.kind != DWFIND_SITE_RETURN)
			route_add_exit(&copy->route, exit);
	}
	VECTOR_FOREACH(entry, &entries->sites) {
		struct replayed_copy *copy = entry->die ? copy_of(replay, entry->die) : NULL;
		if (copy && copy->route.flow)
			TRY(route_add_entry(&copy->route, entry->address));
	}
	for (size_t i = 0, count = replay->copies.count; i < count; i++)
		TRY(find_parts(replay, replay->copies.items[i]));
	VECTOR_FOREACH(copy, &replay->copies)
		if ((*copy)->route.flow)
			TRY(watch_copy(replay, *copy, armourer));
	return add_caveats(replay, entries);
}

static struct dwfind_error *add_lines(struct replay *replay, const struct replayed_copy *copy,
				      const struct finished_call *call, uint32_t start,
				      uint32_t end)
{
	TRY(trail_follow(&copy->route, start, call->hits, end, &replay->trail));
	replay->path.has_gap |= replay->trail.has_gap;
	return trail_lines(&copy->route, &copy->scripts, &replay->trail, call->result,
			   &replay->lines);
}

static const struct replayed_copy *part_called(const struct replay *replay,
					       const struct replayed_copy *copy, uint32_t *time)
{
	for (*time = 0; copy->parts.count > 0 && *time < replay->trail.prints.count; ++*time) {
		const struct footprint *print = &replay->trail.prints.items[*time];
		VECTOR_FOREACH(part, &copy->parts)
			if (print->outcome != DWFIND_BRANCH_NOT_TAKEN &&
			    hands_over(&copy->route, print->node, (*part)->route.model.instance))
				return *part;
	}
	return NULL;
}

/* The part runs the rest of the function, so what the copy shows after its call is only an echo. */
static struct dwfind_error *follow_part(struct replay *replay, const struct replayed_copy *copy,
					const struct finished_call *call)
{
	uint32_t time;
	const struct replayed_copy *part = part_called(replay, copy, &time);
	if (!part)
		return NULL;
	while (replay->lines.count > 0 && replay->lines.items[replay->lines.count - 1].time > time)
		replay->lines.count--;
	VECTOR_FOREACH(line, &replay->lines)
		line->is_exit = false;
	size_t head = replay->lines.count;
	TRY(add_lines(replay, part, call, part->route.flow->entry, NO_NODE));
	/* The statement at which the function is cut may start in both. */
	struct timed_line *all = replay->lines.items;
	if (head > 0 && head < replay->lines.count && all[head - 1].shown.depth == 0 &&
	    all[head - 1].shown.line == all[head].shown.line)
		memmove(&all[head - 1], &all[head], (replay->lines.count-- - head) * sizeof(*all));
	return NULL;
}

static struct dwfind_error *follow_call(struct replay *replay, const struct finished_call *call)
{
	const struct function_die *die = call->entry ? call->entry->die : NULL;
	const struct replayed_copy *copy = die ? copy_of(replay, die) : NULL;
	const struct flow_graph *flow = copy ? copy->route.flow : NULL;
	bool is_return = call->exit->shown.kind == DWFIND_SITE_RETURN;
	uint32_t start = flow ? flow_node_at(flow, call->entry->address) : NO_NODE;
	uint32_t end = flow && !is_return ? flow_node_at(flow, call->exit->address) : NO_NODE;
	/* The padding before an entry is no part of the graph. */
	if (flow && start == NO_NODE && !die->is_inlined)
		start = flow->entry;
	if (start == NO_NODE || (end == NO_NODE && !is_return)) {
		replay->path.has_gap = true;
		return NULL;
	}
	TRY(add_lines(replay, copy, call, start, end));
	return follow_part(replay, copy, call);
}

struct dwfind_error *replay_call(struct replay *replay, struct finished_call *call,
				 const struct dwfind_path **path)
{
	replay->path = (struct dwfind_path){.has_gap = call->has_lost_hits};
	replay->lines.count = replay->items.count = 0;
	TRY(follow_call(replay, call));
	VECTOR_FOREACH(line, &replay->lines) {
		line->shown.is_sure &= !call->has_lost_hits;
		TRY(VECTOR_PUSH(&replay->items, &line->shown));
		if (line->is_exit)
			replay->path.exit = &line->shown;
		if (line->is_exit && line->shown.is_sure && !call->result.is_known)
			call->result = line->result;
	}
	replay->path.items = replay->items.items;
	replay->path.count = replay->items.count;
	*path = &replay->path;
	return NULL;
}

void replay_free(struct replay *replay)
{
	if (!replay)
		return;
	VECTOR_FOREACH(copy, &replay->copies) {
		route_release(&(*copy)->route);
		scripts_release(&(*copy)->scripts);
		vector_release(&(*copy)->parts);
	}
	vector_release(&replay->copies);
	map_release(&replay->by_die);
	arena_release(&replay->arena);
	trail_release(&replay->trail);
	vector_release(&replay->lines);
	vector_release(&replay->items);
	free(replay);
}
