#include "backends/trace/traced_path.h"

#include "backends/trace/frames.h"
#include "functions/function_graph.h"
#include "points/unwinding.h"
#include "probe/plan_steps.h"
#include "values/shown/errno_names.h"

#include <dwarf.h>

enum {
	/* The kernel takes some hundredths of a second to add and remove each. */
	MOST_PROBES = 5000,
};

static const char RESULT[] = "$retval";

struct dwfind_error *path_prepare(struct traced_probe *probe, const struct point *point)
{
	if (point->kind != POINT_ENTRY)
		return error_new(
			DWFIND_ERROR_USAGE,
			"a path is that of a whole call, but '%s' is more than a function's "
			"name",
			point->text);
	struct argument_request result = {0};
	TRY(argument_parse(RESULT, RESULT, RESULT + strlen(RESULT), &probe->arena, &result));
	result.is_optional = result.is_implied = true;
	probe->has_paths = true;
	return VECTOR_PUSH(&probe->requests, result);
}

static struct dwfind_error *has_tail_call(const struct site *entry, bool *has)
{
	const struct function_graph *graph;
	TRY(function_graph(entry->tree, entry->die, &graph));
	if (graph)
		VECTOR_FOREACH(node, &graph->flow.nodes)
			*has |= node->exit == EXIT_TAIL_CALL ||
				node->exit == EXIT_INDIRECT_TAIL_CALL;
	return NULL;
}

static struct dwfind_error *takes_return_probe(struct site_set *set, const struct site *entry,
					       bool *takes)
{
	*takes = entry->die && !entry->die->is_inlined && entry->instance->kind == INSTANCE_COPY &&
		 entry->tree->language != DW_LANG_Go;
	struct hazard hazard = {0};
	if (*takes && image_kind(set->image) == IMAGE_PROGRAM)
		TRY(find_return_hazard(set->image, entry, &set->harmless, &hazard));
	*takes &= hazard.kind == HAZARD_NONE;
	return NULL;
}

struct dwfind_error *path_choose_end(struct traced_probe *probe, enum point_kind *end)
{
	struct site_set *entries = &probe->entry_plan.set;
	bool is_wanted = false, is_possible = true;
	VECTOR_FOREACH(entry, &entries->sites) {
		probe->has_inlined_paths |= entry->shown.kind == DWFIND_SITE_INLINE;
		if (is_possible)
			TRY(takes_return_probe(entries, entry, &is_possible));
		if (is_possible)
			TRY(has_tail_call(entry, &is_wanted));
	}
	*end = is_wanted && is_possible ? POINT_RETURN : POINT_EXIT;
	return NULL;
}

/* A part that was split off has a frame of its own, and goes on with the call of any copy. */
static struct dwfind_error *arm(void *data, struct waypoint *waypoint, bool *is_armed)
{
	struct traced_probe *probe = data;
	struct plan *plan = &probe->entry_plan;
	struct site *site = &waypoint->site;
	struct planned_site planned = {.site = site};
	TRY(site_move(&plan->set, site, site->address));
	TRY(place_site(plan, &planned));
	if (!(*is_armed = planned.place != NULL))
		return NULL;
	if (probe->sites.count >= MOST_PROBES)
		return error_suggest(error_new(DWFIND_ERROR_REFUSED,
					       "the paths of '%s' take more than %d probes\n"
					       "Trace fewer functions, or one that calls it.",
					       plan->request.point.text, MOST_PROBES),
				     REMEDY(LIST_LINES, plan->request.point.function));
	struct traced_site step = {ROLE_STEP,
				   probe,
				   plan,
				   site,
				   planned.place,
				   "step",
				   .goroutine = goroutine_at(&plan->source, site),
				   .number = planned.condition,
				   .label = waypoint};
	if (site->instance->kind != INSTANCE_CONTINUATION) {
		step.function = site->die;
		TRY(frame_at(&plan->source, site, false, &step.frame));
	}
	return VECTOR_PUSH(&probe->sites, step);
}

struct dwfind_error *path_add_steps(struct traced_probe *probe)
{
	return replay_plan(&probe->entry_plan.set, &probe->plan.set, (struct armourer){arm, probe},
			   &probe->replay);
}

bool path_may_give(const struct traced_probe *probe, size_t request)
{
	const struct argument_request *asked = &probe->requests.items[request];
	return probe->has_inlined_paths && strcmp(asked->expression, RESULT) == 0 &&
	       !asked->cast.format;
}

/* GCC's clones may lack a result that no caller uses. */
static struct call_result result_of(const struct site *exit, const struct dwfind_shown *shown)
{
	if (!shown || (exit->symbol && strstr(exit->symbol->name, ".isra")))
		return (struct call_result){0};
	bool is_number = shown->kind == DWFIND_SHOWN_SIGNED ||
			 shown->kind == DWFIND_SHOWN_UNSIGNED ||
			 shown->kind == DWFIND_SHOWN_BOOLEAN || shown->kind == DWFIND_SHOWN_POINTER;
	return (struct call_result){is_number, false, (int64_t)shown->number};
}

struct dwfind_error *path_of_call(const struct traced_site *exit, const struct call *call,
				  struct arena *arena, struct dwfind_hit *hit)
{
	size_t count = call ? call->steps.count : 0;
	struct waypoint_hit *hits = ARENA_NEW(arena, struct waypoint_hit, count + 1);
	TRY_ALLOC(hits);
	for (size_t i = 0; i < count; i++)
		hits[i] = (struct waypoint_hit){call->steps.items[i].label,
						call->steps.items[i].number != 0};
	struct finished_call finished = {call ? call->entry->site : NULL,
					 {hits, count},
					 exit->site,
					 result_of(exit->site, hit->result),
					 call && call->has_gap};
	TRY(replay_call(exit->probe->replay, &finished, &hit->path));
	struct call_result named = finished.result;
	if (hit->result || !named.is_known)
		return NULL;
	struct dwfind_shown result = {.kind = DWFIND_SHOWN_SIGNED,
				      .number = (uint64_t)named.number,
				      .text = named.is_errno ? errno_name((int)-named.number)
							     : NULL};
	TRY_ALLOC(hit->result = arena_copy(arena, &result, 1, sizeof(result)));
	return NULL;
}
