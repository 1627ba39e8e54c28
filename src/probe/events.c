/* The kernel wants the same argument names and types at all the sites of an event. */
#include "probe/plan_steps.h"

#include "probe/names.h"

static bool is_same_argument(const struct planned_argument *a, const struct planned_argument *b)
{
	return a->request == b->request && a->repeat == b->repeat &&
	       strcmp(a->expression, b->expression) == 0;
}

static struct column *find_column(const struct planned_event *event,
				  const struct planned_argument *argument)
{
	VECTOR_FOREACH(column, &event->columns) {
		if (is_same_argument(&column->model, argument))
			return column;
	}
	return NULL;
}

struct planned_argument *site_argument(const struct planned_site *site, const struct column *column)
{
	VECTOR_FOREACH(argument, &site->arguments) {
		if (is_same_argument(&column->model, argument))
			return argument;
	}
	return NULL;
}

const struct value *column_value(const struct column *column, const struct planned_site *site)
{
	static const struct value unknown = {.missing = "the function here has no such variable",
					     .code = DWFIND_ERROR_NOT_FOUND};
	static const struct value odd = {
		.missing = "it is in some bits of a register or a word, "
			   "which takes another type than the other sites have",
		.code = DWFIND_ERROR_REFUSED};
	const struct planned_argument *argument = site_argument(site, column);
	if (!argument)
		return &unknown;
	const struct value *value = &argument->value;
	return !value->term || fetch_types_agree(value->type, column->model.value.type) ? value
											: &odd;
}

/* Overloads and templates may give one name different types. */
static bool site_fits(const struct planned_event *event, const struct planned_site *site)
{
	VECTOR_FOREACH(argument, &site->arguments) {
		const struct column *column = find_column(event, argument);
		if (column && column->model.value.term && argument->value.term &&
		    !fetch_types_agree(column->model.value.declared, argument->value.declared))
			return false;
	}
	return true;
}

/* The best model has the declared type. Of those with no value, one that knows the name is best. */
static int model_rank(const struct value *value)
{
	if (!value->term)
		return value->code != DWFIND_ERROR_NOT_FOUND;
	return fetch_types_agree(value->type, value->declared) ? 3 : 2;
}

/* Keeps the columns in the order of their requests. */
static struct dwfind_error *add_column(struct planned_event *event,
				       const struct planned_argument *argument)
{
	TRY(VECTOR_PUSH(&event->columns, (struct column){0}));
	struct column *slot = &event->columns.items[event->columns.count - 1];
	for (; slot > event->columns.items &&
	       (uintptr_t)slot[-1].model.request > (uintptr_t)argument->request;
	     slot--)
		slot[0] = slot[-1];
	*slot = (struct column){.model = *argument};
	return NULL;
}

static struct dwfind_error *join_event(struct planned_event *event, const struct planned_site *site)
{
	VECTOR_FOREACH(argument, &site->arguments) {
		struct column *column = find_column(event, argument);
		if (!column)
			TRY(add_column(event, argument));
		else if (model_rank(&argument->value) > model_rank(&column->model.value))
			column->model = *argument;
	}
	return VECTOR_PUSH(&event->sites, site);
}

/* The events that would bear one name. */
struct namesake {
	struct namesake *next;
	size_t event;
};

struct event_index {
	struct map by_function;
	struct map names_taken;
};

static struct dwfind_error *start_event(struct plan *plan, struct event_index *index,
					const struct planned_site *site, const char *name)
{
	struct planned_event event = {.name = name};
	TRY_ALLOC(event.group =
			  name_group(&plan->request, plan->set.image, site->site, &plan->arena));
	TRY(name_claim(&index->names_taken, TRACEFS_MAX_EVENT_NAME, &plan->arena, &event.name));
	return VECTOR_PUSH(&plan->events, event);
}

/* Lines of FUNC:* may share an address, so each has an event, named as that of FUNC:N is. */
static const char *line_suffix(struct plan *plan, const struct site *site)
{
	if (plan->request.point.kind != POINT_EVERY_LINE)
		return "";
	uint32_t first = site->definition ? site->definition->decl_line : 0;
	return arena_printf(&plan->arena, "_L%u", site->line - (first <= site->line ? first : 0));
}

static struct dwfind_error *assign_site(struct plan *plan, struct event_index *index,
					const struct planned_site *site)
{
	const char *subject = event_subject(&plan->request, site->site);
	const char *key = subject;
	if (site->site->marker && !plan->request.event)
		TRY_ALLOC(key = arena_printf(&plan->arena, "%s:%s", site->site->marker->provider,
					     subject));
	const char *suffix = line_suffix(plan, site->site);
	TRY_ALLOC(suffix);
	if (*suffix)
		TRY_ALLOC(key = arena_printf(&plan->arena, "%s%s", key, suffix));
	struct namesake *first = map_get_string(&index->by_function, key);
	for (const struct namesake *each = first; each; each = each->next)
		if (site_fits(&plan->events.items[each->event], site))
			return join_event(&plan->events.items[each->event], site);

	struct namesake *added = ARENA_NEW(&plan->arena, struct namesake, 1);
	const char *name = name_event(&plan->request, site->site, subject, &plan->arena);
	TRY_ALLOC(added && name);
	TRY_ALLOC(name = arena_printf(&plan->arena, "%.*s%s",
				      (int)(TRACEFS_MAX_EVENT_NAME - strlen(suffix)), name,
				      suffix));
	*added = (struct namesake){first, plan->events.count};
	TRY(map_put_string(&index->by_function, key, added));
	TRY(start_event(plan, index, site, name));
	struct planned_event *event = &plan->events.items[added->event];
	event->is_for_other_types = first != NULL;
	return join_event(event, site);
}

static struct dwfind_error *assign_sites(struct plan *plan)
{
	struct event_index index = {0};
	struct dwfind_error *error = NULL;
	for (size_t i = 0; !error && i < plan->sites.count; i++)
		if (plan->sites.items[i].place)
			error = assign_site(plan, &index, &plan->sites.items[i]);
	map_release(&index.by_function);
	map_release(&index.names_taken);
	return error;
}

/* $params fails only where no site has debuginfo at all. */
struct dwfind_error *plan_check_request(struct plan *plan, const struct argument_request *request)
{
	const struct planned_event *worst_event = NULL;
	const struct column *worst = NULL;
	VECTOR_FOREACH(event, &plan->events) {
		VECTOR_FOREACH(column, &event->columns) {
			const struct planned_argument *model = &column->model;
			if (model->request != request)
				continue;
			if (model->value.term || (!argument_is_named(model) && model->name))
				return NULL;
			if (!worst || model_rank(&model->value) > model_rank(&worst->model.value)) {
				worst_event = event;
				worst = column;
			}
		}
	}
	return worst ? column_failure(plan, worst_event, worst) : NULL;
}

/* The names that the user or the kernel gives come first, and the others make way. */
static struct dwfind_error *claim_fixed_names(struct plan *plan, const struct planned_event *event,
					      struct map *taken)
{
	size_t position = 0;
	VECTOR_FOREACH(column, &event->columns) {
		const struct planned_argument *model = &column->model;
		if (column->is_left_out)
			continue;
		position++;
		column->name = model->request ? model->request->name : NULL;
		const char *name =
			model->name ? column->name : arena_printf(&plan->arena, "arg%zu", position);
		TRY_ALLOC(name || model->name);
		if (name && (map_get_string(taken, name) || name_is_reserved(name)))
			return error_new(
				DWFIND_ERROR_USAGE,
				"the argument name '%s' is already used; give another with NAME=",
				name);
		if (name)
			TRY(map_put_string(taken, name, taken));
	}
	return NULL;
}

static struct dwfind_error *name_columns(struct plan *plan, const struct planned_event *event)
{
	AUTO_MAP struct map taken = {0};
	TRY(claim_fixed_names(plan, event, &taken));
	VECTOR_FOREACH(column, &event->columns) {
		if (column->is_left_out || column->name || !column->model.name)
			continue;
		column->name = column->model.name;
		TRY(name_claim(&taken, TRACEFS_MAX_ARGUMENT_NAME, &plan->arena, &column->name));
	}
	return NULL;
}

/* The kernel stores a bit-field as unsigned. Where a site needs one, the others give up their hex.
 */
static void make_room_for_bit_fields(const struct planned_event *event, struct column *column)
{
	struct fetch_type *model = &column->model.value.type, plain = *model;
	bool is_needed = false;
	plain.format = FORMAT_UNSIGNED;
	VECTOR_FOREACH(site, &event->sites) {
		const struct planned_argument *argument = site_argument(*site, column);
		is_needed |= argument && argument->value.term &&
			     fetch_types_agree(argument->value.type, plain);
	}
	if (model->format != FORMAT_HEX || !is_needed)
		return;
	VECTOR_FOREACH(site, &event->sites) {
		struct planned_argument *argument = site_argument(*site, column);
		if (argument && fetch_types_agree(argument->value.type, *model))
			argument->value.type = plain;
	}
	*model = plain;
}

struct dwfind_error *plan_events(struct plan *plan)
{
	TRY(assign_sites(plan));
	for (size_t i = 0; i < plan->request.argument_count; i++)
		if (!plan->request.arguments[i].is_optional)
			TRY(plan_check_request(plan, &plan->request.arguments[i]));
	VECTOR_FOREACH(event, &plan->events) {
		VECTOR_FOREACH(column, &event->columns) {
			column->is_left_out = !column->model.value.term;
			make_room_for_bit_fields(event, column);
		}
		if (plan->source.backend->fit)
			TRY(plan->source.backend->fit(event));
		TRY(name_columns(plan, event));
	}
	return NULL;
}
