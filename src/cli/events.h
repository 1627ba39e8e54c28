/* Events of tracefs, as text and as JSON. */
#ifndef CLI_EVENTS_H
#define CLI_EVENTS_H

#include "command.h"

#include <dwfind/tracefs.h>

/* Frees the events. `heading` may be NULL. */
enum exit_status print_events(const struct command *command, const char *action,
			      const char *heading, struct dwfind_events *events);

#endif
