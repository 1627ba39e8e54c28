/* The lines of probe events, taken apart. */
#ifndef BACKENDS_TRACEFS_EVENT_LIST_H
#define BACKENDS_TRACEFS_EVENT_LIST_H

#include "base/arena.h"
#include "base/vector.h"

#include <dwfind/tracefs.h>

/* Reads "p:GROUP/EVENT PLACE ARGUMENTS" into `arena`. Fails with UNREADABLE for any other form. */
MUST_USE struct dwfind_error *event_parse(const char *line, bool is_uprobe, struct arena *arena,
					  const struct dwfind_event **event);

struct event_list {
	struct dwfind_events shown;
	VECTOR(const struct dwfind_event *) events;
	struct arena arena;
};

MUST_USE struct dwfind_error *event_list_new(struct event_list **list);
MUST_USE struct dwfind_error *event_list_add(struct event_list *list, const char *line,
					     bool is_uprobe);
/* Hands the list over to the caller. It cannot fail, so it may follow a change to tracefs. */
struct dwfind_events *event_list_publish(struct event_list **list);
void event_list_release(struct event_list **list);

#endif
