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
		error = error_suggest(error, REMEDY(EXPLAIN_EACH, point));
	return error;
}

/* Appends the reasons of the sites that lack a column's value, and gives their number. */
static size_t describe_lacks(const struct planned_event *event, const struct column *column,
			     struct text *text)
{
	size_t count = 0, strangers = 0;
	VECTOR_FOREACH(site, &event->sites) {
		if (!site_argument(*site, column)) {
			strangers++;
			continue;
		}
		const char *missing = column_value(column, *site)->missing;
		if (!missing || ++count > MAX_LACKS_NAMED)
			continue;
		if (event->sites.count == 1)
			text_printf(text, " at %s: %s", (*site)->label, missing);
		else
			text_printf(text, "%s\n%s: %s", count > 1 ? "" : ":", (*site)->label,
				    missing);
	}
	if (count > MAX_LACKS_NAMED)
		text_printf(text, "\nand %zu more", count - MAX_LACKS_NAMED);
	if (strangers)
		text_printf(text, "%sthe function at %zu site%s has no such variable",
			    count ? "\n" : ": ", strangers, plural(strangers));
	return count + strangers;
}

/* Where not all the lacks of a column are named, the way to the rest. NULL without memory. */
static const struct dwfind_remedy *explain_column(struct plan *plan, const struct column *column,
						  size_t lacks)
{
	struct dwfind_remedy remedy = {.kind = DWFIND_REMEDY_EXPLAIN_EACH};
	if (lacks > MAX_LACKS_NAMED)
		remedy.subject = arena_printf(&plan->arena, "%s %s", plan->request.point.text,
					      column->model.expression);
	return remedy.subject ? arena_copy(&plan->arena, &remedy, 1, sizeof(remedy)) : NULL;
}

struct dwfind_error *column_failure(struct plan *plan, const struct planned_event *event,
				    const struct column *column)
{
	AUTO_TEXT struct text reasons = {0};
	size_t lacks = describe_lacks(event, column, &reasons);
	struct dwfind_error *error = error_new(column->model.value.code, "cannot fetch '%s'%s",
					       column->model.expression, text_string(&reasons));
	if (column->model.value.loss == LOSS_COMPUTED)
		error = error_suggest(error, REMEDY(USE_BPFTRACE, NULL));
	return error_suggest(error, explain_column(plan, column, lacks));
}

/* Every site keeps its caveat, but the handler hears of only the first few. */
static struct caveats caveats_of(struct plan *plan, const struct planned_site *planned,
				 bool is_told)
{
	struct caveats caveats = site_caveats(&plan->set, planned->site);
	caveats.context = is_told ? caveats.context : NULL;
	return caveats;
}

static struct dwfind_error *warn_of_sites(struct plan *plan)
{
	struct dwfind_context *context = image_context(plan->set.image);
	size_t refused = 0, warned = 0;
	VECTOR_FOREACH(planned, &plan->sites) {
		if (planned->refusal)
			TRY(site_set_skip(&plan->set, planned->site, "refused", planned->refusal));
		if (planned->refusal && refused++ < MAX_SITES_NAMED)
			context_warn(context, "skipping %s: %s", planned->label, planned->refusal);
		if (planned->place && planned->warning)
			TRY(caveat_warn(caveats_of(plan, planned, warned++ < MAX_SITES_NAMED),
					"kernel-doubt", "%s: %s", planned->label,
					planned->warning));
	}
	if (refused > MAX_SITES_NAMED)
		context_suggest(context, DWFIND_MESSAGE_WARNING,
				REMEDY(EXPLAIN_EACH, plan->request.point.text),
				"skipping %zu of %zu sites in all", refused, plan->sites.count);
	return NULL;
}

static const char *note_of(const struct site *site, const char *code)
{
	for (const struct dwfind_note *note = site->shown.notes; note; note = note->next)
		if (strcmp(note->code, code) == 0)
			return note->message;
	return NULL;
}

/* A definition's line has no room for the notes of its site. */
static struct dwfind_error *note_inexact_counts(struct plan *plan)
{
	const char *point = plan->request.point.text;
	size_t count = 0;
	VECTOR_FOREACH(planned, &plan->sites) {
		if (planned->place && note_of(planned->site, "inexact-count"))
			TRY(caveat_note(caveats_of(plan, planned, count++ == 0), "inexact-count",
					"the count of hits may be inexact at %s: %s",
					planned->label, note_of(planned->site, "inexact-count")));
	}
	if (count > 1)
		context_suggest(image_context(plan->set.image), DWFIND_MESSAGE_NOTE,
				REMEDY(FIND_SITES, point), "%zu sites of %s are in such doubt",
				count, point);
	return NULL;
}

static struct dwfind_error *note_moves(struct plan *plan)
{
	size_t count = 0;
	VECTOR_FOREACH(planned, &plan->sites) {
		const char *note = note_of(planned->site, "moved");
		if (note)
			TRY(caveat_note(caveats_of(plan, planned, count++ == 0), "moved",
					"probing %s: %s", planned->label, note));
	}
	if (count > 1)
		context_note(image_context(plan->set.image), "%zu sites of %s are moved like that",
			     count, plan->request.point.text);
	return NULL;
}

static struct dwfind_error *warn_of_column(struct plan *plan, const struct planned_event *event,
					   const struct column *column)
{
	struct caveats caveats = site_caveats(&plan->set, NULL);
	const struct backend *backend = plan->source.backend;
	const char *expression = column->model.expression;
	const struct argument_request *request = column->model.request;
	if (column->is_left_out && request && request->is_optional)
		return NULL;
	if (column->excess)
		return caveat_warn(caveats, "value-left-out", "leaving '%s' out of %s: %s",
				   expression, event->name, column->excess);
	AUTO_TEXT struct text reasons = {0};
	size_t lacks = request && request->is_implied ? 0 : describe_lacks(event, column, &reasons);
	const struct dwfind_remedy *remedy = explain_column(plan, column, lacks);
	if (lacks && !backend->filler)
		TRY(caveat_suggest(caveats, DWFIND_MESSAGE_NOTE, remedy, "value-left-out",
				   "'%s' is missing at %zu of the %zu sites of %s%s", expression,
				   lacks, event->sites.count, event->name, text_string(&reasons)));
	else if (column->is_left_out)
		return caveat_suggest(caveats, DWFIND_MESSAGE_WARNING, remedy, "value-left-out",
				      "leaving '%s' out of %s%s", expression, event->name,
				      text_string(&reasons));
	else if (lacks)
		TRY(caveat_suggest(
			caveats, DWFIND_MESSAGE_WARNING, remedy, "filler",
			"'%s' has no value at %zu of the %zu sites of %s, which record a "
			"filler, %s, in its place%s",
			expression, lacks, event->sites.count, event->name,
			fetch_type_is_string(column->model.value.type) ? backend->string_filler
								       : backend->filler,
			text_string(&reasons)));
	VECTOR_FOREACH(site, &event->sites) {
		const char *caveat = column_value(column, *site)->caveat;
		if (caveat)
			TRY(caveat_warn(caveats_of(plan, *site, true), "doubtful-value", "'%s': %s",
					expression, caveat));
	}
	return NULL;
}

struct dwfind_error *plan_warn(struct plan *plan)
{
	TRY(warn_of_sites(plan));
	TRY(note_moves(plan));
	TRY(note_inexact_counts(plan));
	VECTOR_FOREACH(event, &plan->events) {
		if (event->is_for_other_types)
			TRY(caveat_note(
				site_caveats(&plan->set, NULL), "other-types",
				"the arguments have other types at %s, so it gets the event %s",
				event->sites.items[0]->label, event->name));
		VECTOR_FOREACH(column, &event->columns)
			TRY(warn_of_column(plan, event, column));
	}
	return NULL;
}
