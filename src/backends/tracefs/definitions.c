#include "backends/tracefs/definitions.h"

#include "backends/tracefs/dialect.h"
#include "backends/tracefs/fetch.h"
#include "base/options.h"

#define EVENT_LIMITS                                                                               \
	"tracefs takes 128 arguments, 3072 bytes of values and a line of 4094 characters"

/* An array has to be read from memory. */
static const char *filler_for(struct fetch_type type)
{
	return type.count ? "+0(\\0)" : "\\0";
}

static struct value recorded_value(const struct column *column, const struct planned_site *site)
{
	struct value value = *column_value(column, site);
	if (value.missing) {
		value.type = column->model.value.type;
		value.fetch = filler_for(value.type);
	}
	return value;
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
	if (sum.count > TRACEFS_MAX_ARGUMENTS || sum.size > TRACEFS_MAX_EVENT_SIZE ||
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
		if (!column->is_left_out && !argument_is_named(&column->model) &&
		    !bulk_add(&total, column_bulk(event, column))) {
			column->is_left_out = true;
			column->excess = EVENT_LIMITS;
		}
	}
	return NULL;
}

const struct backend tracefs_backend = {"tracefs", "0", "(fault)", tracefs_record,
					.fit = fit_columns};

static struct dwfind_error *write_argument(struct plan *plan, const struct column *column,
					   size_t position, const struct planned_site *site,
					   struct dwfind_argument *argument, struct text *line)
{
	struct value value = recorded_value(column, site);
	*argument = (struct dwfind_argument){.name = column->name,
					     .expression = column->model.expression,
					     .fetch = value.fetch,
					     .missing = value.missing};
	bool renames = false;
	if (!argument->name)
		TRY(dialect_renames(plan->set.image, value.fetch, &renames));
	if (renames)
		TRY_ALLOC(argument->name = arena_printf(&plan->arena, "arg%zu", position));
	bool has_type = value.term && value.object.whole;
	TRY(value_publish(&plan->source, value.term, has_type ? &value.object.type : NULL,
			  &argument->value, &argument->value_type));
	text_printf(line, " %s%s%s", argument->name ?: "", argument->name ? "=" : "", value.fetch);
	if (value.type.format == FORMAT_DEFAULT)
		return NULL;
	AUTO_TEXT struct text type = {0};
	fetch_type_write(value.type, &type);
	TRY_ALLOC(argument->type = text_finish(&type, &plan->arena));
	text_printf(line, ":%s", argument->type);
	return NULL;
}

static struct dwfind_error *write_definition(struct probe_result *result,
					     const struct planned_event *event,
					     const struct planned_site *site)
{
	struct plan *plan = &result->plan;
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
	size_t position = 0;
	const struct dwfind_argument **link = &definition->arguments;
	VECTOR_FOREACH(column, &event->columns) {
		if (column->is_left_out)
			continue;
		struct dwfind_argument *argument =
			ARENA_NEW(&plan->arena, struct dwfind_argument, 1);
		TRY_ALLOC(argument);
		TRY(write_argument(plan, column, ++position, site, argument, &line));
		*link = argument;
		link = &argument->next;
	}
	TRY_ALLOC(definition->line = text_finish(&line, &plan->arena));
	definition->body = definition->line + head_length;
	return VECTOR_PUSH(&result->definitions, definition);
}

static struct dwfind_error *define(struct probe_result *result, const char *text,
				   const struct dwfind_site_options *options)
{
	struct plan *plan = &result->plan;
	TRY(plan_probe(result->target, text, options, &tracefs_backend, plan));
	TRY(OPTIONS_READ(&result->options, options));
	TRY_ALLOC(result->text = arena_strdup(&plan->arena, text));
	VECTOR_FOREACH(event, &plan->events) {
		VECTOR_FOREACH(site, &event->sites)
			TRY(write_definition(result, event, *site));
	}
	TRY(plan_warn(plan));
	result->shown = (struct dwfind_probe){result->definitions.items, result->definitions.count,
					      plan->set.caveats, site_set_skipped(&plan->set)};
	return NULL;
}

struct dwfind_error *dwfind_define_probe(struct dwfind_target *target, const char *text,
					 const struct dwfind_site_options *options,
					 struct dwfind_probe **probe)
{
	struct probe_result *result = calloc(1, sizeof(*result));
	TRY_ALLOC(result);
	result->target = target;
	struct dwfind_error *error = define(result, text, options);
	if (error)
		dwfind_probe_free(&result->shown);
	else
		*probe = &result->shown;
	return error;
}

void dwfind_probe_free(struct dwfind_probe *probe)
{
	struct probe_result *result = (struct probe_result *)probe;
	if (!result)
		return;
	vector_release(&result->definitions);
	plan_release(&result->plan);
	free(result);
}
