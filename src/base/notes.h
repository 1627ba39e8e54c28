/* Lists of notes, for results. */
#ifndef BASE_NOTES_H
#define BASE_NOTES_H

#include "base/arena.h"

#include <dwfind/sites.h>

/* Puts a note in front of a list. A NULL `message` is that of an allocation that failed. */
MUST_USE static inline struct dwfind_error *note_prepend(const struct dwfind_note **notes,
							 struct arena *arena, const char *code,
							 const char *message)
{
	struct dwfind_note note = {*notes, code, message};
	TRY_ALLOC(message);
	TRY_ALLOC(*notes = arena_copy(arena, &note, 1, sizeof(note)));
	return NULL;
}

#endif
