/* The source line of each listed event, where its debuginfo is at hand. */
#include "backends/tracefs/event_list.h"
#include "backends/tracefs/same_build.h"
#include "base/text.h"

#include <dwfind/address.h>

struct locator {
	struct dwfind_context *context;
	const char *vmlinux;
	struct event_list *list;
	/* The file of the last event, which the next mostly shares. Empty for the kernel. */
	const char *path;
	struct dwfind_target *target; /* NULL where that cannot be used. */
};

static void locator_release(struct locator *locator)
{
	dwfind_target_close(TAKE(locator->target));
	event_list_release(&locator->list);
}

static void addresses_release(struct dwfind_addresses **addresses)
{
	dwfind_addresses_free(*addresses);
}

static struct dwfind_error *turn_to(struct locator *locator, const char *path)
{
	if (compare_strings(path, locator->path) == 0)
		return NULL;
	dwfind_target_close(TAKE(locator->target));
	locator->path = path;
	struct dwfind_context *context = locator->context;
	AUTO_ERROR struct dwfind_error *error =
		*path ? dwfind_target_open(context, path, &locator->target)
		      : dwfind_target_open_kernel(context, locator->vmlinux, &locator->target);
	if (!error && (error = require_running_build(locator->target)))
		dwfind_target_close(TAKE(locator->target));
	return context_tolerate(context, TAKE(error));
}

/* An instruction has a line in each function that it is inlined into. The event's name may tell. */
static const struct dwfind_source_frame *choose_frame(const struct dwfind_event *event,
						      const struct dwfind_source_frame *innermost)
{
	for (const struct dwfind_source_frame *frame = innermost; frame; frame = frame->next)
		if (frame->function && starts_with(event->name, frame->function))
			return frame;
	return innermost;
}

/* A uprobe's place is PATH:0xOFFSET, and for a marker "(0xSEMAPHORE)" may follow. */
static struct dwfind_error *locate(struct locator *locator, struct dwfind_event *event)
{
	struct arena *arena = &locator->list->arena;
	struct dwfind_address_options options = DWFIND_ADDRESS_OPTIONS;
	const char *path = "", *query = event->place, *colon = strrchr(query, ':');
	if (event->is_uprobe && colon) {
		options.space = DWFIND_ADDRESS_FILE_OFFSET;
		TRY_ALLOC(path = arena_strndup(arena, query, (size_t)(colon - query)));
		TRY_ALLOC(query = arena_strndup(arena, colon + 1, strcspn(colon + 1, "(")));
	} else if (event->kind == DWFIND_EVENT_TRACEPOINT_PROBE || starts_with(query, "0x")) {
		return NULL;
	}
	TRY(turn_to(locator, path));
	if (!locator->target)
		return NULL;
	CLEANUP(addresses_release) struct dwfind_addresses *found = NULL;
	TRY(dwfind_resolve_queries(locator->target, &query, 1, &options, &found));
	const struct dwfind_source_frame *frame =
		found->count == 1 ? choose_frame(event, found->items[0]->frames) : NULL;
	if (frame && frame->file) {
		TRY_ALLOC(event->source_file = arena_strdup(arena, frame->file));
		event->source_line = frame->line;
	}
	return NULL;
}

struct dwfind_error *dwfind_list_events_with_lines(struct dwfind_context *context,
						   const char *vmlinux, const char *filter,
						   struct dwfind_events **events)
{
	struct dwfind_events *listed;
	TRY(dwfind_list_events(filter, &listed));
	CLEANUP(locator_release)
	struct locator locator = {context, vmlinux, .list = (struct event_list *)listed};
	VECTOR_FOREACH(event, &locator.list->events)
		TRY(locate(&locator, (struct dwfind_event *)*event));
	*events = event_list_publish(&locator.list);
	return NULL;
}
