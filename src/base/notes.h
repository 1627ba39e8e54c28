/* Lists of notes, for results. */
#ifndef BASE_NOTES_H
#define BASE_NOTES_H

#include "base/arena.h"

#include <dwfind/sites.h>

MUST_USE static inline struct dwfind_error *remedies_copy(struct arena *arena,
							  const struct dwfind_remedy *remedies,
							  const struct dwfind_remedy **copy)
{
	for (*copy = NULL; remedies; remedies = remedies->next) {
		struct dwfind_remedy *kept;
		TRY_ALLOC(kept = arena_copy(arena, remedies, 1, sizeof(*kept)));
		if (kept->subject)
			TRY_ALLOC(kept->subject = arena_strdup(arena, kept->subject));
		*copy = kept;
		copy = &kept->next;
	}
	return NULL;
}

/* Puts a note in front of a list. A NULL `message` is that of an allocation that failed. */
MUST_USE static inline struct dwfind_error *
note_prepend_with_remedies(const struct dwfind_note **notes, struct arena *arena, const char *code,
			   const char *message, const struct dwfind_remedy *remedies)
{
	struct dwfind_note note = {.next = *notes, .code = code, .message = message};
	TRY_ALLOC(message);
	TRY(remedies_copy(arena, remedies, &note.remedies));
	TRY_ALLOC(*notes = arena_copy(arena, &note, 1, sizeof(note)));
	return NULL;
}

#define note_prepend(notes, arena, code, message)                                                  \
	note_prepend_with_remedies((notes), (arena), (code), (message), NULL)

#endif
