/* What the user is told about a plan. */
#include "probe/plan_steps.h"

enum {
	MAX_SITES_NAMED = 8, /* In the messages of one probe. */
	MAX_LACKS_NAMED = 4, /* Sites, in the message for one argument. */
};

struct dwfind_error *plan_sites_failure(const struct plan *plan)
{
	const char *point = plan->request.point.text;
	const struct planned_site *first = plan->sites.items;
	if (plan->sites.count == 1)
		return error_new(DWFIND_ERROR_REFUSED, "cannot probe %s at %s: %s", point,
				 first->label, first->refusal);
	struct dwfind_error *error =
		error_new(DWFIND_ERROR_REFUSED, "cannot probe %s at any of its %zu sites:", point,
			  plan->sites.count);
	for (size_t i = 0; i < plan->sites.count && i < MAX_SITES_NAMED; i++)
		error = error_add_line(error, "%s: %s", first[i].label, first[i].refusal);
	if (plan->sites.count > MAX_SITES_NAMED)
		error = error_add_line(error, "dwfind -v --why '%s' lists them all", point);
	return error;
}

/* Appends the reasons of the sites that lack a column's value, and gives their number. */
static size_t describe_lacks(const struct plan *plan, const struct planned_event *event,
			     const struct column *column, struct text *text)
{
	size_t count = 0, strangers = 0;
	VECTOR_FOREACH(site, &event->sites) {
		if (!site_argument(*site, column)) {
			strangers++;
			continue;
		}
		const char *missing = column_value(column, *site).missing;
		if (!missing || ++count > MAX_LACKS_NAMED)
			continue;
		if (event->sites.count == 1)
			text_printf(text, " at %s: %s", (*site)->label, missing);
		else
			text_printf(text, "%s\n%s: %s", count > 1 ? "" : ":", (*site)->label,
				    missing);
	}
	if (count > MAX_LACKS_NAMED)
		text_printf(text, "\nand %zu more, which dwfind -v --why '%s %s' lists",
			    count - MAX_LACKS_NAMED, plan->request.point.text,
			    column->model.expression);
	if (strangers)
		text_printf(text, "%sthe function at %zu site%s has no such variable",
			    count ? "\n" : ": ", strangers, plural(strangers));
	return count + strangers;
}

struct dwfind_error *column_failure(const struct plan *plan, const struct planned_event *event,
				    const struct column *column)
{
	AUTO_TEXT struct text reasons = {0};
	describe_lacks(plan, event, column, &reasons);
	return error_new(column->model.value.code, "cannot fetch '%s'%s", column->model.expression,
			 text_string(&reasons));
}

static void warn_of_sites(const struct plan *plan)
{
	struct dwfind_context *context = image_context(plan->set.image);
	size_t refused = 0, warned = 0;
	VECTOR_FOREACH(planned, &plan->sites) {
		if (planned->refusal && refused++ < MAX_SITES_NAMED)
			context_warn(context, "skipping %s: %s", planned->label, planned->refusal);
		else if (planned->place && planned->warning && warned++ < MAX_SITES_NAMED)
			context_warn(context, "%s: %s", planned->label, planned->warning);
	}
	if (refused > MAX_SITES_NAMED)
		context_warn(context,
			     "skipping %zu of %zu sites in all; dwfind -v --why '%s' lists them",
			     refused, plan->sites.count, plan->request.point.text);
}

static const char *count_doubt(const struct site *site)
{
	for (const struct dwfind_note *note = site->shown.notes; note; note = note->next)
		if (strcmp(note->code, "inexact-count") == 0)
			return note->message;
	return NULL;
}

/* A definition's line has no room for the notes of its site. */
static void note_inexact_counts(const struct plan *plan)
{
	const struct planned_site *first = NULL;
	size_t count = 0;
	VECTOR_FOREACH(planned, &plan->sites) {
		if (planned->place && count_doubt(planned->site) && count++ == 0)
			first = planned;
	}
	if (!first)
		return;
	struct dwfind_context *context = image_context(plan->set.image);
	const char *point = plan->request.point.text;
	context_note(context, "the count of hits may be inexact at %s: %s", first->label,
		     count_doubt(first->site));
	if (count > 1)
		context_note(context, "%zu sites of %s are in such doubt; dwfind -P '%s' shows why",
			     count, point, point);
}

static void warn_of_column(const struct plan *plan, const struct planned_event *event,
			   const struct column *column)
{
	struct dwfind_context *context = image_context(plan->set.image);
	const char *expression = column->model.expression;
	if (column->is_left_out && column->model.value.fetch) {
		context_warn(context, "leaving '%s' out of %s: " EVENT_LIMITS, expression,
			     event->name);
		return;
	}
	AUTO_TEXT struct text reasons = {0};
	size_t lacks = describe_lacks(plan, event, column, &reasons);
	if (column->is_left_out)
		context_warn(context, "leaving '%s' out of %s%s", expression, event->name,
			     text_string(&reasons));
	else if (lacks)
		context_warn(
			context,
			"'%s' has no value at %zu of the %zu sites of %s, which record a filler, "
			"%s, in its place%s",
			expression, lacks, event->sites.count, event->name,
			fetch_type_is_string(column->model.value.type) ? "(fault)" : "0",
			text_string(&reasons));
	VECTOR_FOREACH(site, &event->sites) {
		const char *caveat = column_value(column, *site).caveat;
		if (caveat)
			context_warn(context, "'%s': %s", expression, caveat);
	}
}

void plan_warn(const struct plan *plan)
{
	warn_of_sites(plan);
	note_inexact_counts(plan);
	VECTOR_FOREACH(event, &plan->events) {
		if (event->is_for_other_types)
			context_note(
				image_context(plan->set.image),
				"the arguments have other types at %s, so it gets the event %s",
				event->sites.items[0]->label, event->name);
		VECTOR_FOREACH(column, &event->columns)
			warn_of_column(plan, event, column);
	}
}
