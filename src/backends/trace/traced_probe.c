#include "backends/trace/traced_probe.h"

#include "backends/trace/constants.h"
#include "backends/trace/fields.h"
#include "backends/trace/frames.h"
#include "backends/trace/traced_path.h"

static const struct backend trace_backend = {"a trace", .record = trace_record,
					     .takes_lengths = true, .takes_branches = true};

static bool is_exit(const struct point *point)
{
	return point->kind == POINT_RETURN || point->kind == POINT_EXIT;
}

/* Gives the point of the entry that belongs to `exit`, where one of `all` has it. */
static struct dwfind_error *find_entry(struct dwfind_target *target, const struct point *exit,
				       const char *const *all, struct arena *arena,
				       const struct point **entry)
{
	for (; all && *all && is_exit(exit) && !*entry; all++) {
		struct probe_request other;
		AUTO_ERROR struct dwfind_error *error =
			probe_request_parse(target, *all, arena, &other);
		TRY(take_if_fatal(&error));
		if (!error && other.point.kind == POINT_ENTRY &&
		    strcmp(other.point.function, exit->function) == 0 &&
		    compare_strings(other.point.file, exit->file) == 0)
			TRY_ALLOC(*entry = arena_copy(arena, &other.point, 1, sizeof(other.point)));
	}
	return NULL;
}

/* A plan has copies of the requests, which share their text. */
static size_t index_of(const struct traced_probe *probe, const struct argument_request *request)
{
	for (size_t i = 0; request && i < probe->requests.count; i++)
		if (probe->requests.items[i].expression == request->expression)
			return i;
	return NO_REQUEST;
}

static bool is_numbered_argument(const struct argument_request *request)
{
	return request->raw_base && strstr(request->raw_base, "$arg");
}

/* Which names are parameters shows only at the sites, so the entry is asked for them all. */
static struct dwfind_error *plan_entry(struct traced_probe *probe, struct dwfind_target *target,
				       const struct point *point,
				       const struct dwfind_site_options *options)
{
	struct argument_request *asked =
		ARENA_NEW(&probe->arena, struct argument_request, probe->requests.count);
	TRY_ALLOC(asked);
	struct probe_request request = {.point = *point, .arguments = asked};
	VECTOR_FOREACH(each, &probe->requests) {
		if (each->kind == REQUEST_LOCALS || (each->raw_base && !is_numbered_argument(each)))
			continue;
		asked[request.argument_count] = *each;
		asked[request.argument_count++].is_optional = true;
	}
	return plan_request(target, &request, options, &trace_backend, &probe->entry_plan);
}

/* Sets the item of `at_entry` for each request that starts from a parameter. */
static struct dwfind_error *find_parameters(struct traced_probe *probe, bool *at_entry)
{
	struct plan *plan = &probe->entry_plan;
	const struct definition *known = NULL;
	VECTOR_FOREACH(planned, &plan->sites) {
		if (!plan->request.argument_count || (known && planned->site->definition == known))
			continue;
		AUTO_SITE_SCOPE struct site_scope scope = {0};
		TRY(site_scope_open(&plan->source, &plan->request.point, planned->site, false,
				    &scope));
		known = scope.has_frame ? planned->site->definition : NULL;
		for (size_t i = 0; i < probe->requests.count; i++) {
			const struct argument_request *request = &probe->requests.items[i];
			const struct variable *variable =
				request->variable ? scope_find(&scope.locals, request->variable)
						  : NULL;
			at_entry[i] |= request->kind == REQUEST_PARAMETERS ||
				       is_numbered_argument(request) ||
				       (variable && variable->is_parameter);
		}
	}
	return NULL;
}

static struct dwfind_error *plan_point(struct traced_probe *probe, struct dwfind_target *target,
				       struct probe_request request, const bool *at_entry,
				       const struct dwfind_site_options *options)
{
	struct argument_request *asked =
		ARENA_NEW(&probe->arena, struct argument_request, probe->requests.count);
	TRY_ALLOC(request.arguments = asked);
	request.argument_count = 0;
	for (size_t i = 0; i < probe->requests.count; i++)
		if (!at_entry[i])
			asked[request.argument_count++] = probe->requests.items[i];
	return plan_request(target, &request, options, &trace_backend, &probe->plan);
}

static struct dwfind_error *find_counter(struct traced_probe *probe, struct traced_site *traced)
{
	const struct point *point = &probe->plan.request.point;
	const struct dwfind_site *site = &traced->site->shown;
	bool is_by_line = point->kind == POINT_EVERY_LINE;
	const char *key = is_by_line ? arena_printf(&probe->arena, "%s %s:%u", site->function ?: "",
						    site->file ?: "", site->line)
				     : traced->event;
	TRY_ALLOC(key);
	if ((traced->count = map_get_string(&probe->counters, key)))
		return NULL;
	TRY_ALLOC(traced->count = ARENA_NEW(&probe->arena, struct dwfind_count, 1));
	*traced->count = (struct dwfind_count){.event = traced->event, .site = site};
	if (is_by_line)
		TRY_ALLOC(traced->count->lines =
				  probe->counts.count
					  ? probe->counts.items[0]->lines
					  : arena_strndup(&probe->arena, point->text,
							  strlen(point->text) - strlen(":*")));
	TRY(map_put_string(&probe->counters, key, traced->count));
	return VECTOR_PUSH(&probe->counts, traced->count);
}

/* The two plans of a paired probe each have definitions of their own. */
static struct dwfind_error *identify_call(struct traced_probe *probe, struct traced_site *traced)
{
	const struct definition *definition = traced->site->definition;
	char *key = definition ? arena_printf(&probe->arena, "%s %u", definition->name,
					      definition->decl_line)
			       : arena_strdup(&probe->arena, "");
	TRY_ALLOC(key);
	if (!(traced->function = map_get_string(&probe->functions, key))) {
		traced->function = key;
		TRY(map_put_string(&probe->functions, key, key));
	}
	/* A path is followed in one copy, and the code of two may be mixed. */
	if (probe->has_paths && traced->site->die)
		traced->function = traced->site->die;
	traced->goroutine = goroutine_at(&traced->plan->source, traced->site);
	return frame_at(&traced->plan->source, traced->site,
			traced->plan->request.point.kind == POINT_RETURN, &traced->frame);
}

static struct dwfind_error *add_values(const struct planned_event *event,
				       const struct planned_site *planned, const bool *at_entry,
				       struct traced_site *traced)
{
	VECTOR_FOREACH(column, &event->columns) {
		const struct planned_argument *own = site_argument(planned, column);
		struct traced_value value = {
			column->name ?: column->model.name ?: column->model.expression,
			index_of(traced->probe, column->model.request),
			own && own->value.term ? &own->value : NULL};
		bool is_at_entry = value.request != NO_REQUEST && at_entry[value.request];
		/* $params at a site of a glob has nothing to say of another function's. */
		if (own && is_at_entry == (traced->role == ROLE_ENTRY))
			TRY(VECTOR_PUSH(&traced->values, value));
	}
	return VECTOR_SETTLE(&traced->values, &traced->probe->arena);
}

static struct dwfind_error *add_sites(struct traced_probe *probe, struct plan *plan,
				      enum site_role role, const bool *at_entry)
{
	bool has_return_probes = probe->plan.request.point.kind == POINT_RETURN;
	VECTOR_FOREACH(event, &plan->events) {
		VECTOR_FOREACH(item, &event->sites) {
			const struct planned_site *planned = *item;
			if (role == ROLE_ENTRY && has_return_probes &&
			    planned->site->shown.kind == DWFIND_SITE_INLINE)
				continue;
			TRY(VECTOR_PUSH(&probe->sites,
					(struct traced_site){role, probe, plan, planned->site,
							     planned->place, event->name,
							     .branch = planned->condition}));
			struct traced_site *traced = &probe->sites.items[probe->sites.count - 1];
			TRY(add_values(event, planned, at_entry, traced));
			if (role != ROLE_HIT)
				TRY(identify_call(probe, traced));
			if (role != ROLE_ENTRY)
				TRY(find_counter(probe, traced));
		}
	}
	return NULL;
}

static struct dwfind_error *check_request(struct traced_probe *probe, const bool *at_entry,
					  size_t index)
{
	struct plan *plan = at_entry[index] ? &probe->entry_plan : &probe->plan;
	for (size_t i = 0; i < plan->request.argument_count; i++)
		if (index_of(probe, &plan->request.arguments[i]) == index)
			return plan_check_request(plan, &plan->request.arguments[i]);
	return NULL;
}

static struct dwfind_error *check_operand(const struct traced_probe *probe, size_t request,
					  bool is_beside_text)
{
	VECTOR_FOREACH(site, &probe->sites) {
		VECTOR_FOREACH(each, &site->values) {
			const struct view *view =
				each->request == request && each->value ? each->value->view : NULL;
			if (view && is_beside_text && view->kind == VIEW_NUMBER &&
			    !view->enumerators && !view->is_code)
				return error_new(
					DWFIND_ERROR_USAGE,
					"'%s' is a number, and is compared with a string%s",
					probe->requests.items[request].expression,
					view->shown == DWFIND_SHOWN_POINTER
						? "; add :string to read what it points to"
						: "");
			if (view && (view->kind == VIEW_OBJECT || view->kind == VIEW_LIST))
				return error_new(DWFIND_ERROR_USAGE,
						 "a condition cannot test '%s' as a whole; name %s",
						 probe->requests.items[request].expression,
						 view->kind == VIEW_LIST ? "an element"
									 : "a member");
		}
	}
	return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): the grammar bounds it. */
static struct dwfind_error *settle_names(struct traced_probe *probe, const bool *at_entry,
					 struct condition_node *node,
					 const struct condition_node *beside)
{
	bool is_comparison = condition_is_comparison(node);
	if (node->a)
		TRY(settle_names(probe, at_entry, node->a, is_comparison ? node->b : NULL));
	if (node->b)
		TRY(settle_names(probe, at_entry, node->b, is_comparison ? node->a : NULL));
	if (node->kind != NODE_VALUE || path_may_give(probe, node->request))
		return NULL;
	const struct argument_request *request = &probe->requests.items[node->request];
	AUTO_ERROR struct dwfind_error *error = check_request(probe, at_entry, node->request);
	if (!error)
		return check_operand(probe, node->request,
				     beside && beside->constant.kind == DWFIND_SHOWN_TEXT);
	if (request->steps || !request->variable)
		return TAKE(error);
	TRY(constant_by_name(probe, request->variable, &node->constant));
	if (node->constant.kind == DWFIND_SHOWN_MISSING)
		return dwfind_error_code(error) == DWFIND_ERROR_NOT_FOUND
			       ? error_add_line(TAKE(error),
						"Nor is it an enumerator or an errno. For a macro, "
						"give its number; a string takes quotes.")
			       : TAKE(error);
	node->kind = NODE_CONSTANT;
	return NULL;
}

static struct dwfind_error *parse(struct traced_probe *probe, struct dwfind_target *target,
				  const char *text, struct probe_request *request)
{
	TRY(probe_request_parse(target, text, &probe->arena, request));
	if (request->group)
		return error_new(DWFIND_ERROR_USAGE,
				 "a trace has a group of its own; leave '%s:' out", request->group);
	for (size_t i = 0; i < request->argument_count; i++)
		TRY(VECTOR_PUSH(&probe->requests, request->arguments[i]));
	probe->shown_count = request->argument_count;
	return request->condition
		       ? condition_parse(request->text, request->condition, &probe->arena,
					 &probe->requests, &probe->condition)
		       : NULL;
}

static int count_order(const void *left, const void *right)
{
	const struct dwfind_count *a = *(const struct dwfind_count *const *)left;
	const struct dwfind_count *b = *(const struct dwfind_count *const *)right;
	return compare_strings(a->site->file, b->site->file)
		       ?: ORDER(a->site->line, b->site->line) ?: strcmp(a->event, b->event);
}

struct dwfind_error *traced_probe_plan(struct dwfind_target *target, const char *text,
				       const char *const *all, enum dwfind_trace_mode mode,
				       const struct dwfind_site_options *options,
				       struct traced_probe *probe)
{
	struct probe_request request;
	const struct point *entry = NULL;
	TRY(parse(probe, target, text, &request));
	switch (mode) {
	case DWFIND_TRACE_HITS:
	case DWFIND_TRACE_COUNTS:
		TRY(find_entry(target, &request.point, all, &probe->arena, &entry));
		break;
	case DWFIND_TRACE_PATHS:
		TRY(path_prepare(probe, &request.point));
		entry = &request.point;
		break;
	}
	bool *at_entry = ARENA_NEW(&probe->arena, bool, probe->requests.count);
	TRY_ALLOC(at_entry);
	if (entry) {
		TRY(plan_entry(probe, target, entry, options));
		TRY(find_parameters(probe, at_entry));
	}
	if (probe->has_paths)
		TRY(path_choose_end(probe, &request.point.kind));
	TRY(plan_point(probe, target, request, at_entry, options));
	TRY(add_sites(probe, &probe->entry_plan, ROLE_ENTRY, at_entry));
	TRY(add_sites(probe, &probe->plan, entry ? ROLE_EXIT : ROLE_HIT, at_entry));
	VECTOR_SORT(&probe->counts, count_order);
	for (size_t i = 0; i < probe->shown_count; i++)
		TRY(check_request(probe, at_entry, i));
	if (probe->condition)
		TRY(settle_names(probe, at_entry, probe->condition, NULL));
	if (probe->has_paths)
		TRY(path_add_steps(probe));
	return plan_warn(&probe->plan);
}

void traced_probe_release(struct traced_probe *probe)
{
	VECTOR_FOREACH(site, &probe->sites)
		vector_release(&site->values);
	vector_release(&probe->sites);
	vector_release(&probe->counts);
	vector_release(&probe->requests);
	map_release(&probe->functions);
	map_release(&probe->counters);
	replay_free(probe->replay);
	plan_release(&probe->plan);
	plan_release(&probe->entry_plan);
	arena_release(&probe->arena);
}
