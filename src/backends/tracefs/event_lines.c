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
	const char *point;
	struct dwfind_sites *sites;
};

static void close_target(struct locator *locator)
{
	locator->point = NULL;
	dwfind_sites_free(TAKE(locator->sites));
	dwfind_target_close(TAKE(locator->target));
}

static void locator_release(struct locator *locator)
{
	close_target(locator);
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
	close_target(locator);
	locator->path = path;
	struct dwfind_context *context = locator->context;
	AUTO_ERROR struct dwfind_error *error =
		*path ? dwfind_target_open(context, path, &locator->target)
		      : dwfind_target_open_kernel(context, locator->vmlinux, &locator->target);
	if (!error && (error = require_running_build(locator->target)))
		close_target(locator);
	return context_tolerate(context, TAKE(error));
}

/* Several lines may share an instruction. An event named FUNC or FUNC_Ln tells which is meant. */
static struct dwfind_error *find_named_site(struct locator *locator, const char *name,
					    const struct dwfind_address *address,
					    const struct dwfind_site **site)
{
	const struct dwfind_source_frame *frame = address->frames;
	while (frame && !(frame->function && starts_with(name, frame->function)))
		frame = frame->next;
	if (!frame)
		return NULL;
	const char *rest = name + strlen(frame->function);
	const char *point =
		arena_printf(&locator->list->arena, "%s:%lu", frame->function,
			     starts_with(rest, "_L") ? strtoul(rest + strlen("_L"), NULL, 10) : 0);
	TRY_ALLOC(point);
	if (compare_strings(point, locator->point) != 0) {
		dwfind_sites_free(TAKE(locator->sites));
		locator->point = point;
		AUTO_ERROR struct dwfind_error *error =
			dwfind_find_sites(locator->target, point, NULL, &locator->sites);
		TRY(take_if_fatal(&error));
	}
	for (size_t i = 0; locator->sites && i < locator->sites->count; i++)
		if (locator->sites->items[i]->address == address->address)
			*site = locator->sites->items[i];
	return NULL;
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
		found->count == 1 ? found->items[0]->frames : NULL;
	if (!frame || !frame->file)
		return NULL;
	const struct dwfind_site *site = NULL;
	TRY(find_named_site(locator, event->name, found->items[0], &site));
	bool is_named = site && site->file;
	TRY_ALLOC(event->source_file = arena_strdup(arena, is_named ? site->file : frame->file));
	event->source_line = is_named ? site->line : frame->line;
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
