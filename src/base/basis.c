#include "base/basis.h"

#include "base/caveats.h"

struct dwfind_error *basis_add_note(const struct basis *basis, struct arena *arena,
				    const struct dwfind_note **notes)
{
	if (!basis->code)
		return NULL;
	AUTO_ARENA struct arena scratch = {0};
	const char *message;
	TRY_ALLOC(message = arena_printf(&scratch, "its %s are from %s, in %s", basis->gives,
					 basis->name, basis->path));
	return note_append(notes, arena, basis->code, message);
}
