/* Judges each site, and finds the values there. */
#include "probe/plan_steps.h"

#include "base/options.h"
#include "probe/marker_arguments.h"
#include "probe/names.h"

enum {
	MAX_PLACES_SOUGHT = 16, /* Each search reads a function's line rows. */
};

struct planner {
	struct plan *plan;
	size_t places_sought;
	struct map addresses; /* Those that sites have, once one is moved. */
};

static void planner_release(struct planner *planner)
{
	map_release(&planner->addresses);
}

/* tracefs cuts a line at spaces and at '#'. Its isspace() also counts Latin-1's no-break space. */
static bool is_plain_path(const char *path)
{
	enum {
		NO_BREAK_SPACE = 0xa0,
		DELETE = 0x7f
	};
	for (const unsigned char *at = (const unsigned char *)path; *at; at++)
		if (*at <= ' ' || *at == '#' || *at == DELETE || *at == NO_BREAK_SPACE)
			return false;
	return true;
}

static struct dwfind_error *add_named(struct planner *planner, const struct site_scope *scope,
				      const struct argument_request *request,
				      struct planned_site *planned)
{
	struct planned_argument argument = {
		.request = request, .expression = request->expression, .name = request->name};
	if (request->kind == REQUEST_RAW) {
		TRY(value_of_raw(scope, request, &argument.value));
		return VECTOR_PUSH(&planned->arguments, argument);
	}
	if (!argument.name)
		TRY_ALLOC(argument.name = name_argument(request, &planner->plan->arena));
	TRY(value_by_name(scope, request, &argument.value));
	if (argument.value.loss && planner->places_sought++ < MAX_PLACES_SOUGHT)
		TRY(value_suggest_place(scope, request, &argument.value));
	return VECTOR_PUSH(&planned->arguments, argument);
}

static struct dwfind_error *add_variables(struct plan *plan, const struct site_scope *scope,
					  const struct argument_request *request,
					  struct planned_site *planned)
{
	struct planned_argument argument = {.request = request, .expression = request->expression};
	if (!scope->has_variables) {
		/* With no debuginfo, a kernel may yet know the parameters from its BTF. */
		struct argument_request raw = {REQUEST_RAW, .expression = request->expression,
					       .raw_base = request->expression};
		if (strcmp(request->expression, "$arg*") == 0 &&
		    image_kind(plan->set.image) == IMAGE_KERNEL)
			TRY(value_of_raw(scope, &raw, &argument.value));
		else
			TRY(site_scope_failure(scope, &argument.value));
		return VECTOR_PUSH(&planned->arguments, argument);
	}
	VECTOR_FOREACH(variable, &scope->locals) {
		if ((request->kind == REQUEST_PARAMETERS && !variable->is_parameter) ||
		    !site_scope_shows(scope, variable))
			continue;
		struct argument_request one = {.expression = variable->name,
					       .variable = variable->name,
					       .is_implied = true};
		bool is_repeat = strcmp(argument.expression, variable->name) == 0;
		argument.repeat = is_repeat ? argument.repeat + 1 : 0;
		argument.expression = variable->name;
		TRY_ALLOC(argument.name = name_argument(&one, &plan->arena));
		TRY(value_of_variable(scope, variable, &one, &argument.value));
		TRY(VECTOR_PUSH(&planned->arguments, argument));
	}
	return NULL;
}

static struct dwfind_error *add_operands(struct plan *plan, const struct site_scope *scope,
					 struct planned_site *planned)
{
	struct marker_arguments operands;
	TRY(marker_arguments(plan->set.image, planned->site->marker, &plan->arena, &operands));
	VECTOR_FOREACH(operand, &operands) {
		struct value value = {.missing = operand->refusal, .code = DWFIND_ERROR_REFUSED};
		if (!value.missing) {
			value = (struct value){.term = operand->term,
					       .bits = operand->type.bits,
					       .declared = operand->type};
			TRY(plan->source.backend->record(scope, NULL, &value));
		}
		TRY(VECTOR_PUSH(&planned->arguments,
				(struct planned_argument){.expression = operand->name,
							  .name = operand->name,
							  .value = value}));
	}
	return NULL;
}

static bool uses_raw_fetch(const struct probe_request *request)
{
	for (size_t i = 0; i < request->argument_count; i++)
		if (request->arguments[i].raw_base)
			return true;
	return false;
}

static bool uses_numbered_argument(const struct probe_request *request)
{
	for (size_t i = 0; i < request->argument_count; i++) {
		const struct argument_request *argument = &request->arguments[i];
		struct fetch fetch;
		if (argument->raw_base && fetch_parse(argument->raw_base, &fetch) &&
		    fetch.base == FETCH_ARGUMENT)
			return true;
	}
	return false;
}

/* An arm64 kernel's entries lie after padding, but %return and $argN work only at the symbol. */
static struct dwfind_error *move_before_padding(struct plan *plan, struct site *site)
{
	if (!site->is_entry || !site->instance || !site->symbol ||
	    site->instance->symbol != site->symbol || site->symbol->local_entry ||
	    site->address == instance_start(site->instance) ||
	    image_kind(plan->set.image) == IMAGE_PROGRAM)
		return NULL;
	if (plan->request.point.kind != POINT_RETURN && !uses_numbered_argument(&plan->request))
		return NULL;
	return site_move(&plan->set, site, instance_start(site->instance));
}

static struct dwfind_error *add_arguments(struct planner *planner, const struct site_scope *scope,
					  struct planned_site *planned)
{
	struct plan *plan = planner->plan;
	if (planned->site->marker)
		TRY(add_operands(plan, scope, planned));
	for (size_t i = 0; i < plan->request.argument_count; i++) {
		const struct argument_request *argument = &plan->request.arguments[i];
		TRY(argument->kind < REQUEST_PARAMETERS
			    ? add_named(planner, scope, argument, planned)
			    : add_variables(plan, scope, argument, planned));
	}
	return NULL;
}

static void planned_site_release(struct planned_site *planned)
{
	vector_release(&planned->arguments);
}

/* A value keeps its place at the point, unless the way disturbs it. Then the debuginfo may help. */
static struct dwfind_error *move_to_neighbour(struct planner *planner,
					      const struct site_scope *scope,
					      struct planned_site *planned)
{
	struct site *site = planned->site;
	struct detour detour;
	TRY(place_on_detour(planner->plan, &planner->addresses, planned, &detour));
	planned->arguments.count = 0;
	if (!planned->place)
		return NULL;
	TRY(add_arguments(planner, scope, planned));

	struct site_scope there = *scope;
	there.frame.address = site->address;
	there.frame.view = LAST_VIEW;
	there.frame.is_inline_entry = there.frame.is_early = false;
	CLEANUP(planned_site_release) struct planned_site other = {.site = site};
	if (scope->has_frame && !site->shown.call &&
	    function_holds(site->tree, site->die, site->address))
		TRY(add_arguments(planner, &there, &other));
	for (size_t i = 0; i < planned->arguments.count; i++) {
		struct planned_argument *argument = &planned->arguments.items[i];
		if (scope->is_return ||
		    !detour_disturbs(scope_maker(scope), &detour, &argument->value))
			continue;
		if (!argument->request->raw_base && i < other.arguments.count &&
		    other.arguments.items[i].value.term)
			argument->value = other.arguments.items[i].value;
		else
			TRY(value_refuse(scope, &argument->value, DWFIND_ERROR_REFUSED,
					 "it changes between the point and the instruction that "
					 "takes the probe"));
	}
	return NULL;
}

static struct dwfind_error *plan_site(struct planner *planner, struct planned_site *planned)
{
	struct plan *plan = planner->plan;
	const struct probe_request *request = &plan->request;
	AUTO_SITE_SCOPE struct site_scope scope = {.source = &plan->source, .site = planned->site};
	TRY(move_before_padding(plan, planned->site));
	/* A raw fetch means the registers as they are at the point. */
	if (request->argument_count)
		TRY(site_scope_open(&plan->source, &request->point, planned->site,
				    !uses_raw_fetch(request), &scope));
	TRY(place_site(plan, planned));
	if (planned->place || planned->may_move)
		TRY(add_arguments(planner, &scope, planned));
	return planned->may_move ? move_to_neighbour(planner, &scope, planned) : NULL;
}

static struct dwfind_error *plan_sites(struct plan *plan)
{
	CLEANUP(planner_release) struct planner planner = {.plan = plan};
	TRY(VECTOR_RESERVE(&plan->sites, plan->set.sites.count));
	VECTOR_FOREACH(site, &plan->set.sites) {
		struct planned_site *planned = &plan->sites.items[plan->sites.count++];
		*planned = (struct planned_site){.site = site};
		TRY(plan_site(&planner, planned));
	}
	return NULL;
}

static bool has_accepted_site(const struct plan *plan)
{
	VECTOR_FOREACH(planned, &plan->sites) {
		if (planned->place)
			return true;
	}
	return false;
}

static struct dwfind_error *check_uprobe(const struct plan *plan)
{
	const char *path = image_probe_path(plan->set.image);
	if (!is_plain_path(path))
		return error_new(
			DWFIND_ERROR_REFUSED,
			"cannot probe '%s': tracefs takes no path that has a space, a '#' or "
			"a control character\nMake a hard link with a plain name, and probe that",
			path);
	for (size_t i = 0; i < plan->request.argument_count; i++)
		if (plan->request.arguments[i].is_user)
			return error_new(
				DWFIND_ERROR_USAGE,
				"@user is only for kprobes: a uprobe always reads user memory");
	return NULL;
}

struct dwfind_error *plan_request(struct dwfind_target *target, const struct probe_request *request,
				  const struct dwfind_site_options *options,
				  const struct backend *backend, struct plan *plan)
{
	plan->request = *request;
	struct dwfind_site_options own;
	TRY(OPTIONS_READ(&own, options));
	own.flags &= ~(uint64_t)DWFIND_SITES_WITH_BRANCHES;
	own.flags |= backend->takes_branches ? DWFIND_SITES_WITH_BRANCHES : 0;
	TRY(sites_resolve(target, &plan->request.point, &own, &plan->set));
	if (image_kind(plan->set.image) == IMAGE_PROGRAM)
		TRY(check_uprobe(plan));
	plan->source = value_source_for(&plan->set, backend, &plan->arena);
	TRY(plan_sites(plan));
	if (!has_accepted_site(plan))
		return plan_sites_failure(plan);
	return plan_events(plan);
}

struct dwfind_error *plan_probe(struct dwfind_target *target, const char *text,
				const struct dwfind_site_options *options,
				const struct backend *backend, struct plan *plan)
{
	*plan = (struct plan){0};
	struct probe_request request;
	TRY(probe_request_parse(target, text, &plan->arena, &request));
	if (request.condition)
		return error_suggest(
			error_new(DWFIND_ERROR_USAGE, "a probe's definition holds no condition"),
			REMEDY(TRACE, text));
	return plan_request(target, &request, options, backend, plan);
}

void plan_release(struct plan *plan)
{
	VECTOR_FOREACH(site, &plan->sites)
		planned_site_release(site);
	VECTOR_FOREACH(event, &plan->events) {
		vector_release(&event->sites);
		vector_release(&event->columns);
	}
	vector_release(&plan->sites);
	vector_release(&plan->events);
	value_source_release(&plan->source);
	site_set_release(&plan->set);
	arena_release(&plan->arena);
}
