#include "address/shared_code.h"

#include "base/demangle.h"
#include "base/notes.h"
#include "base/text.h"

#include <ctype.h>

enum {
	MAX_NAMES_IN_NOTE = 8,
};

static struct dwfind_error *note_folding(const struct source_location *location,
					 struct arena *arena, const struct dwfind_note **notes)
{
	AUTO_TEXT struct text message = {0};
	text_append(&message, "ambiguous: identical code was folded, so this may also be ");
	for (size_t i = 0; i < location->folded.count && i < MAX_NAMES_IN_NOTE; i++) {
		const struct folded_function *other = &location->folded.items[i];
		text_printf(&message, "%s%s", i ? ", " : "", other->name);
		if (other->identity.file)
			text_printf(&message, " (%s:%u)", other->identity.file->path,
				    other->identity.decl_line);
	}
	if (location->folded.count > MAX_NAMES_IN_NOTE)
		text_append(&message, " and others");
	return note_prepend(notes, arena, "folded", text_finish(&message, arena));
}

/* C keeps these for the implementation. Mangled names only look like them. */
static bool is_reserved(const char *name)
{
	return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1])) &&
	       !starts_with(name, "_Z") && !starts_with(name, "_R");
}

static bool is_other_name(const struct symbol *own, const struct symbol *other,
			  enum name_choice choice)
{
	return (choice == ALL_NAMES || (!is_reserved(own->name) && !is_reserved(other->name))) &&
	       names_other_function(own, other);
}

static bool has_other_name(const struct symbol *own, struct symbol_span all,
			   enum name_choice choice)
{
	VECTOR_FOREACH(other, &all)
		if (is_other_name(own, other, choice))
			return true;
	return false;
}

static bool is_shown_as(const struct symbol *symbol, const char *function)
{
	AUTO_FREE char *plain = demangle(symbol->name, DEMANGLE_NAME);
	return function &&
	       (strcmp(symbol->name, function) == 0 || (plain && strcmp(plain, function) == 0));
}

/* A folded function that has no debuginfo leaves only its symbol, just as an alias does. */
static struct dwfind_error *note_other_names(struct image *image,
					     const struct source_location *location,
					     enum name_choice choice, struct arena *arena,
					     const struct dwfind_note **notes)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	const struct symbol *own = location->symbol;
	struct symbol_span all = symbols_starting_at(symbols, own->address);
	/* The DIE that names the frame may be that of any of the symbols. */
	const char *shown = location->frames.items[location->frames.count - 1].function;
	if (choice == UNRESERVED_NAMES && shown && is_reserved(shown))
		return NULL;
	AUTO_TEXT struct text message = {0};
	size_t count = 0;
	for (size_t i = 0; i < all.count && count <= MAX_NAMES_IN_NOTE; i++) {
		const struct symbol *symbol = &all.items[i];
		bool is_other = symbol == own ? has_other_name(own, all, choice)
					      : is_other_name(own, symbol, choice);
		if (!is_other || is_shown_as(symbol, shown))
			continue;
		text_append(&message, count ? ", " : "by alias or by folding, this code is also ");
		text_append(&message, count++ < MAX_NAMES_IN_NOTE ? symbol->name : "...");
	}
	if (count == 0)
		return NULL;
	return note_prepend(notes, arena, "other-names", text_finish(&message, arena));
}

struct dwfind_error *note_shared_code(struct image *image, const struct source_location *location,
				      enum name_choice choice, struct arena *arena,
				      const struct dwfind_note **notes)
{
	if (location->folded.count > 0)
		return note_folding(location, arena, notes);
	if (!location->symbol || location->frames.count == 0)
		return NULL;
	return note_other_names(image, location, choice, arena, notes);
}
