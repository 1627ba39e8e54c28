/*
 * What a result's reader must know. The message handler hears each text once for a context, so a
 * result keeps its own.
 */
#ifndef BASE_CAVEATS_H
#define BASE_CAVEATS_H

#include "base/context.h"

#include <dwfind/sites.h>

/* A list in a result, and the arena that lives as long. With a NULL `list`, nothing is kept. */
struct caveats {
	struct dwfind_context *context; /* NULL where the handler is not to be told. */
	struct arena *arena;
	const struct dwfind_note **list;
};

/* Tells the handler, and appends to the list unless that has these words. `code` is static. */
MUST_USE PRINTF_LIKE(5, 6) struct dwfind_error *caveat_suggest(struct caveats caveats,
							       enum dwfind_message_level level,
							       const struct dwfind_remedy *remedies,
							       const char *code, const char *format,
							       ...);

/* Puts a note, with a copy of `message`, at the end of a list that does not have those words. */
MUST_USE struct dwfind_error *note_append(const struct dwfind_note **notes, struct arena *arena,
					  const char *code, const char *message);

#define caveat_add(caveats, level, ...) caveat_suggest((caveats), (level), NULL, __VA_ARGS__)
#define caveat_warn(caveats, ...) caveat_add((caveats), DWFIND_MESSAGE_WARNING, __VA_ARGS__)
#define caveat_note(caveats, ...) caveat_add((caveats), DWFIND_MESSAGE_NOTE, __VA_ARGS__)

#endif
