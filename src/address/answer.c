#include "address/answer.h"

#include "address/shared_code.h"
#include "base/notes.h"
#include "target/addresses.h"

static struct dwfind_error *copy_frames(const struct source_location *location, bool no_inlines,
					struct arena *arena, struct dwfind_address *answer)
{
	size_t count = no_inlines ? 1 : location->frames.count;
	const struct source_frame *from = location->frames.items + location->frames.count - count;
	struct dwfind_source_frame *frames;
	TRY_ALLOC(frames = ARENA_NEW(arena, struct dwfind_source_frame, count));
	for (size_t i = 0; i < count; i++)
		frames[i] = (struct dwfind_source_frame){
			.next = i + 1 < count ? &frames[i + 1] : NULL,
			.function = from[i].function,
			.file = from[i].file,
			.line = from[i].line,
			.column = from[i].column,
		};
	answer->frames = frames;
	return NULL;
}

static struct dwfind_error *add_notes(const struct query_place *place,
				      const struct source_location *location, struct arena *arena,
				      struct dwfind_address *answer)
{
	TRY(note_shared_code(place->image, location, ALL_NAMES, arena, &answer->notes));
	TRY(basis_add_note(location->basis, arena, &answer->notes));
	if (place->has_twins)
		TRY(note_prepend(
			&answer->notes, arena, "first-of-name",
			"other symbols have this name, and the same source at this offset; "
			"the address is that of the first"));
	if (place->ends_function_before && location->symbol)
		TRY(note_prepend(&answer->notes, arena, "last-call",
				 arena_printf(arena, "this is the call that ends %s",
					      location->symbol->name)));
	if (place->could_be_name)
		TRY(note_prepend(&answer->notes, arena, "read-as-number",
				 "this was read as hex; for the function of that name, add +0"));
	if (location->frames.count == 1 && !location->frames.items[0].file)
		return note_prepend(&answer->notes, arena, "symbol-only",
				    "no debuginfo gives this a source line");
	if (location->problem)
		return note_prepend(
			&answer->notes, arena, "incomplete",
			"some debuginfo is unreadable, so frames or lines may be missing");
	return NULL;
}

struct dwfind_error *answer_fill(const struct query_place *place,
				 const struct source_location *location, bool no_inlines,
				 struct arena *arena, struct dwfind_address *answer)
{
	const struct image *image = place->image;
	const struct section *section = image_section_at(image, place_lookup_address(place));
	answer->target = image_path(image);
	answer->address =
		address_for_display(image, place_lookup_address(place)) + place->is_return;
	answer->section = section ? section->name : NULL;
	if (location->symbol) {
		answer->symbol = location->symbol->name;
		answer->offset = place->address - location->symbol->address;
	}
	if (location->frames.count == 0) {
		answer->error =
			error_new(DWFIND_ERROR_NOT_FOUND,
				  "it is in %s of %s, but no symbol or source line covers it",
				  section ? section->name : "the code", answer->target);
		return NULL;
	}
	TRY(copy_frames(location, no_inlines, arena, answer));
	return add_notes(place, location, arena, answer);
}
