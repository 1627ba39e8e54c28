#include "backends/tracefs/event_list.h"

#include <string.h>

struct dwfind_error *event_parse(const char *line, bool is_uprobe, struct arena *arena,
				 const struct dwfind_event **event)
{
	struct dwfind_event *parsed = ARENA_NEW(arena, struct dwfind_event, 1);
	char *rest = arena_strdup(arena, line);
	TRY_ALLOC(parsed && rest && (parsed->line = arena_strdup(arena, line)));

	parsed->is_uprobe = is_uprobe;
	char letter = strsep(&rest, ":")[0];
	parsed->kind = letter == 'f'   ? DWFIND_EVENT_FPROBE
		       : letter == 't' ? DWFIND_EVENT_TRACEPOINT_PROBE
		       : is_uprobe     ? DWFIND_EVENT_UPROBE
				       : DWFIND_EVENT_KPROBE;
	parsed->group = strsep(&rest, "/");
	parsed->name = strsep(&rest, " ");
	char *place = strsep(&rest, " ");
	parsed->arguments = rest ? rest : "";
	if (!place)
		return error_new(DWFIND_ERROR_UNREADABLE, "'%s' is not the line of a probe", line);
	char *suffix = letter == 'f' ? strstr(place, "%return") : NULL;
	if (suffix)
		*suffix = '\0';
	parsed->place = place;
	parsed->is_return = letter == 'r' || suffix;
	*event = parsed;
	return NULL;
}

struct dwfind_error *event_list_new(struct event_list **list)
{
	TRY_ALLOC(*list = calloc(1, sizeof(**list)));
	return NULL;
}

struct dwfind_error *event_list_add(struct event_list *list, const char *line, bool is_uprobe)
{
	const struct dwfind_event *event = NULL;
	TRY(event_parse(line, is_uprobe, &list->arena, &event));
	return VECTOR_PUSH(&list->events, event);
}

struct dwfind_events *event_list_publish(struct event_list **list)
{
	struct event_list *kept = TAKE(*list);
	kept->shown = (struct dwfind_events){kept->events.items, kept->events.count};
	return &kept->shown;
}

void event_list_release(struct event_list **list)
{
	if (!*list)
		return;
	vector_release(&(*list)->events);
	arena_release(&(*list)->arena);
	free(TAKE(*list));
}

void dwfind_events_free(struct dwfind_events *events)
{
	struct event_list *list = (struct event_list *)events;
	event_list_release(&list);
}
