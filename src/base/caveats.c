#include "base/caveats.h"

#include "base/notes.h"

#include <string.h>

static struct dwfind_error *append(const struct dwfind_note **notes, struct arena *arena,
				   const char *code, const char *message,
				   const struct dwfind_remedy *remedies)
{
	for (; *notes; notes = (const struct dwfind_note **)&(*notes)->next)
		if (strcmp((*notes)->message, message) == 0)
			return NULL;
	return note_prepend_with_remedies(notes, arena, code, arena_strdup(arena, message),
					  remedies);
}

struct dwfind_error *note_append(const struct dwfind_note **notes, struct arena *arena,
				 const char *code, const char *message)
{
	return append(notes, arena, code, message, NULL);
}

struct dwfind_error *caveat_suggest(struct caveats caveats, enum dwfind_message_level level,
				    const struct dwfind_remedy *remedies, const char *code,
				    const char *format, ...)
{
	AUTO_FREE char *message = FORMAT_ARGUMENTS(format);
	TRY_ALLOC(message);
	if (caveats.context)
		context_suggest(caveats.context, level, remedies, "%s", message);
	return caveats.list ? append(caveats.list, caveats.arena, code, message, remedies) : NULL;
}
