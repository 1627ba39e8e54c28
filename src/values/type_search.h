/* Finding a type in an image's DWARF by its name, as for a record that one unit only declares. */
#ifndef VALUES_TYPE_SEARCH_H
#define VALUES_TYPE_SEARCH_H

#include "types/types.h"
#include "values/frame.h"

enum type_keyword {
	KEYWORD_NONE,
	KEYWORD_RECORD, /* struct, union or class */
	KEYWORD_ENUM,
};

/* Makes each search once. It holds libdw DIEs, so it stays on one thread. */
struct type_finder {
	struct image *image;
	struct arena *arena;
	struct map searches;
	struct map declarations; /* The search for each, by the address of its DIE. */
};

void type_finder_release(struct type_finder *finder);

/* Replaces a declaration by its definition, unless there is none or the units disagree. */
MUST_USE struct dwfind_error *type_finder_complete(struct type_finder *finder, struct type *record);
struct type_completer type_finder_completer(struct type_finder *finder);

struct found_type {
	struct type type;
	bool exists;
	bool is_ambiguous;
};

/* Looks in the frame's function and its unit first, and then in all. `name` may have scopes. */
MUST_USE struct dwfind_error *type_finder_find(struct type_finder *finder,
					       const struct frame *frame, enum type_keyword keyword,
					       const char *name, struct found_type *found);

#endif
