/* Writes the lines for tracefs. */
#include "probe/plan_steps.h"

#include "probe/names.h"

enum {
	MAX_EVENT_SIZE = 3072, /* The kernel's MAX_PROBE_EVENT_SIZE. */
};

/* An array has to be read from memory. */
static const char *filler_for(struct fetch_type type)
{
	return type.count ? "+0(\\0)" : "\\0";
}

static struct value recorded_value(const struct column *column, const struct planned_site *site)
{
	struct value value = column_value(column, site);
	if (value.missing) {
		value.type = column->model.value.type;
		value.fetch = filler_for(value.type);
	}
	return value;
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

struct bulk {
	size_t count;
	size_t size;
	size_t length;
};

/* At the site where it is longest, and with room for the suffix that a clash gives to a name. */
static struct bulk column_bulk(const struct planned_event *event, const struct column *column)
{
	const char *name = column->model.name;
	size_t longest = 0;
	VECTOR_FOREACH(site, &event->sites) {
		struct value value = recorded_value(column, *site);
		size_t length = fetch_length(value.fetch, value.type);
		longest = length > longest ? length : longest;
	}
	return (struct bulk){1, fetch_type_size(column->model.value.type),
			     longest + strlen(" ") + (name ? strlen(name) + strlen("_128=") : 0)};
}

static bool bulk_add(struct bulk *total, struct bulk more)
{
	struct bulk sum = {total->count + more.count, total->size + more.size,
			   total->length + more.length};
	if (sum.count > TRACEFS_MAX_ARGUMENTS || sum.size > MAX_EVENT_SIZE ||
	    sum.length > TRACEFS_MAX_LINE)
		return false;
	*total = sum;
	return true;
}

/* What the user named must fit. $params and $vars get the room that is left. */
static struct dwfind_error *fit_columns(const struct planned_event *event)
{
	struct bulk total = {0}, head = {0};
	VECTOR_FOREACH(site, &event->sites) {
		size_t length = strlen("p:/ ") + strlen(event->group) + TRACEFS_MAX_EVENT_NAME +
				strlen((*site)->place);
		head.length = length > head.length ? length : head.length;
	}
	bool fits = bulk_add(&total, head);
	VECTOR_FOREACH(column, &event->columns) {
		if (!column->is_left_out && argument_is_named(&column->model))
			fits &= bulk_add(&total, column_bulk(event, column));
	}
	if (!fits)
		return error_new(DWFIND_ERROR_REFUSED,
				 "the definition of %s is too big: " EVENT_LIMITS, event->name);
	VECTOR_FOREACH(column, &event->columns) {
		if (!column->is_left_out && !argument_is_named(&column->model))
			column->is_left_out = !bulk_add(&total, column_bulk(event, column));
	}
	return NULL;
}

static struct dwfind_error *write_argument(struct arena *arena, const struct column *column,
					   const struct planned_site *site,
					   struct dwfind_argument *argument, struct text *line)
{
	struct value value = recorded_value(column, site);
	*argument = (struct dwfind_argument){.name = column->name,
					     .expression = column->model.expression,
					     .fetch = value.fetch,
					     .missing = value.missing};
	text_printf(line, " %s%s%s", column->name ? column->name : "", column->name ? "=" : "",
		    value.fetch);
	if (value.type.format == FORMAT_DEFAULT)
		return NULL;
	AUTO_TEXT struct text type = {0};
	fetch_type_write(value.type, &type);
	TRY_ALLOC(argument->type = text_finish(&type, arena));
	text_printf(line, ":%s", argument->type);
	return NULL;
}

static struct dwfind_error *write_definition(struct plan *plan, const struct planned_event *event,
					     const struct planned_site *site)
{
	struct dwfind_definition *definition = ARENA_NEW(&plan->arena, struct dwfind_definition, 1);
	TRY_ALLOC(definition);
	*definition = (struct dwfind_definition){
		.group = event->group,
		.event = event->name,
		.place = site->place,
		.is_uprobe = image_kind(plan->set.image) == IMAGE_PROGRAM,
		.is_return = plan->request.point.kind == POINT_RETURN,
		.site = &site->site->shown};

	AUTO_TEXT struct text line = {0};
	text_printf(&line, "%c:%s/%s ", definition->is_return ? 'r' : 'p', event->group,
		    event->name);
	size_t head_length = line.bytes.count;
	text_append(&line, site->place);
	const struct dwfind_argument **link = &definition->arguments;
	VECTOR_FOREACH(column, &event->columns) {
		if (column->is_left_out)
			continue;
		struct dwfind_argument *argument =
			ARENA_NEW(&plan->arena, struct dwfind_argument, 1);
		TRY_ALLOC(argument);
		TRY(write_argument(&plan->arena, column, site, argument, &line));
		*link = argument;
		link = &argument->next;
	}
	TRY_ALLOC(definition->line = text_finish(&line, &plan->arena));
	definition->body = definition->line + head_length;
	return VECTOR_PUSH(&plan->definitions, definition);
}

struct dwfind_error *plan_definitions(struct plan *plan)
{
	VECTOR_FOREACH(event, &plan->events) {
		TRY(fit_columns(event));
		TRY(name_columns(plan, event));
		VECTOR_FOREACH(site, &event->sites)
			TRY(write_definition(plan, event, *site));
	}
	return NULL;
}

struct probe_result {
	struct dwfind_probe shown;
	struct plan plan;
};

struct dwfind_error *dwfind_define_probe(struct dwfind_target *target, const char *text,
					 const struct dwfind_site_options *options,
					 struct dwfind_probe **probe)
{
	struct probe_result *result = calloc(1, sizeof(*result));
	TRY_ALLOC(result);
	struct dwfind_error *error = plan_probe(target, text, options, &result->plan);
	if (error) {
		dwfind_probe_free(&result->shown);
		return error;
	}
	plan_warn(&result->plan);
	result->shown.items = result->plan.definitions.items;
	result->shown.count = result->plan.definitions.count;
	*probe = &result->shown;
	return NULL;
}

const struct plan *probe_plan(const struct dwfind_probe *probe)
{
	return &((const struct probe_result *)probe)->plan;
}

void dwfind_probe_free(struct dwfind_probe *probe)
{
	if (!probe)
		return;
	plan_release(&((struct probe_result *)probe)->plan);
	free(probe);
}
