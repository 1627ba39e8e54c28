/* Listing and deleting the events that filters name. */
#include "backends/tracefs/tracing.h"
#include "base/filter.h"
#include "base/options.h"

#include <string.h>

/* tracefs writes GROUP/EVENT where perf writes GROUP:EVENT, and users copy both. */
static struct dwfind_error *parse_filter(const char *text, struct arena *arena,
					 const struct filter **filter)
{
	char *copy = arena_strdup(arena, text);
	TRY_ALLOC(copy);
	for (char *slash = copy; (slash = strchr(slash, '/'));)
		*slash = ':';
	return filter_parse(copy, arena, filter);
}

struct selection {
	const char *const *texts;
	size_t count;
	const struct filter **filters;
	bool *is_used; /* For each filter, whether it passed an event. */
	struct event_list *list;
};

static void selection_release(struct selection *selection)
{
	event_list_release(&selection->list);
}

static struct dwfind_error *parse_filters(struct selection *selection)
{
	struct arena *arena = &selection->list->arena;
	TRY_ALLOC(selection->filters = ARENA_NEW(arena, const struct filter *, selection->count));
	TRY_ALLOC(selection->is_used = ARENA_NEW(arena, bool, selection->count));
	for (size_t i = 0; i < selection->count; i++)
		TRY(parse_filter(selection->texts[i], arena, &selection->filters[i]));
	return NULL;
}

static struct dwfind_error *select_events(struct selection *selection,
					  struct tracefs_instance **tracing)
{
	TRY(event_list_new(&selection->list));
	TRY(parse_filters(selection));
	TRY(tracing_open(tracing));
	struct event_list *list = selection->list;
	TRY(tracing_read(*tracing, list));

	size_t kept = 0;
	VECTOR_FOREACH(event, &list->events) {
		const char *name =
			arena_printf(&list->arena, "%s:%s", (*event)->group, (*event)->name);
		TRY_ALLOC(name);
		bool passes = false;
		for (size_t i = 0; i < selection->count; i++)
			if (filter_passes_qualified(selection->filters[i], name))
				passes = selection->is_used[i] = true;
		if (passes)
			list->events.items[kept++] = *event;
	}
	list->events.count = kept;
	return NULL;
}

struct dwfind_error *dwfind_list_events(const char *filter, struct dwfind_events **events)
{
	const char *text = filter ? filter : "*";
	CLEANUP(selection_release) struct selection selection = {.texts = &text, .count = 1};
	AUTO_TRACING struct tracefs_instance *tracing = NULL;
	TRY(select_events(&selection, &tracing));
	*events = event_list_publish(&selection.list);
	return NULL;
}

static struct dwfind_error *check_deletable(struct tracefs_instance *tracing,
					    const struct selection *selection)
{
	for (size_t i = 0; i < selection->count; i++)
		if (!selection->is_used[i])
			return error_suggest(
				error_new(DWFIND_ERROR_NOT_FOUND,
					  "no event passes '%s', so nothing was deleted",
					  selection->texts[i]),
				REMEDY(LIST_EVENTS, NULL));
	for (size_t i = 0; i < selection->list->events.count; i++) {
		const struct dwfind_event *event = selection->list->events.items[i];
		if (tracing_is_enabled(tracing, event))
			return error_new(DWFIND_ERROR_REFUSED,
					 "%s:%s is enabled, so nothing was deleted\n"
					 "disable it first: echo 0 > %s/events/%s/%s/enable",
					 event->group, event->name, tracing_folder(tracing),
					 event->group, event->name);
	}
	return NULL;
}

static struct dwfind_error *delete_all(struct tracefs_instance *tracing,
				       const struct event_list *list)
{
	struct dwfind_error *failure = NULL;
	bool has_deleted = false;
	VECTOR_FOREACH(event, &list->events) {
		AUTO_ERROR struct dwfind_error *error = tracing_delete(tracing, *event);
		if (!error)
			has_deleted = true;
		else if (!failure)
			failure = TAKE(error);
		else if (!strstr(dwfind_error_message(failure), dwfind_error_message(error)))
			failure = error_add_line(failure, "%s", dwfind_error_message(error));
	}
	return has_deleted ? error_add_line(failure, "the other events were deleted") : failure;
}

struct dwfind_error *dwfind_delete_events(const char *const *filters, size_t count,
					  const struct dwfind_tracefs_options *options,
					  struct dwfind_events **deleted)
{
	CLEANUP(selection_release) struct selection selection = {.texts = filters, .count = count};
	AUTO_TRACING struct tracefs_instance *tracing = NULL;
	struct dwfind_tracefs_options known;
	TRY(OPTIONS_READ(&known, options));
	TRY(select_events(&selection, &tracing));
	TRY(check_deletable(tracing, &selection));
	if (!known.dry_run)
		TRY(delete_all(tracing, selection.list));
	*deleted = event_list_publish(&selection.list);
	return NULL;
}
