/* Names for groups, events and arguments: as perf gives them, and always valid in tracefs. */
#ifndef PROBE_NAMES_H
#define PROBE_NAMES_H

#include "base/map.h"
#include "probe/request.h"

/* Letters, digits and '_', with no digit first. It says nothing of the length. */
bool name_is_valid(const char *name);
/* Whether every event has a field of this name. */
bool name_is_reserved(const char *name);

/* What a site's event is named after. A glob gives each function an event of its own. */
const char *event_subject(const struct probe_request *request, const struct site *site);

/* These give a string in `arena`, or NULL without memory. */
const char *name_group(const struct probe_request *request, const struct image *image,
		       const struct site *site, struct arena *arena);
const char *name_event(const struct probe_request *request, const struct site *site,
		       const char *subject, struct arena *arena);
const char *name_argument(const struct argument_request *request, struct arena *arena);

/*
 * Replaces `*name` by the first of NAME, NAME_1, NAME_2 and so on that is neither in `taken` nor
 * reserved, cut to `limit`, and adds that to `taken`.
 */
MUST_USE struct dwfind_error *name_claim(struct map *taken, size_t limit, struct arena *arena,
					 const char **name);

#endif
