#include "base/caveats.h"

#include "base/notes.h"

#include <string.h>

struct dwfind_error *note_append(const struct dwfind_note **notes, struct arena *arena,
				 const char *code, const char *message)
{
	for (; *notes; notes = (const struct dwfind_note **)&(*notes)->next)
		if (strcmp((*notes)->message, message) == 0)
			return NULL;
	return note_prepend(notes, arena, code, arena_strdup(arena, message));
}

struct dwfind_error *caveat_add(struct caveats caveats, enum dwfind_message_level level,
				const char *code, const char *format, ...)
{
	AUTO_FREE char *message = FORMAT_ARGUMENTS(format);
	TRY_ALLOC(message);
	context_message(caveats.context, level, "%s", message);
	return caveats.list ? note_append(caveats.list, caveats.arena, code, message) : NULL;
}
