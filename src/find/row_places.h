/* The DIEs of an assembler, and of Go before 1.20, have no line. The rows of their code do. */
#ifndef FIND_ROW_PLACES_H
#define FIND_ROW_PLACES_H

#include "find/lookup.h"

struct source_place {
	const struct source_file *file;
	uint32_t line; /* 0 where there is no place. */
};

/* Where the code of an instance with a DIE starts in its own source. */
struct source_place first_place(const struct instance *instance);
/* Fills in the file and the line of a definition, unless its rows are unreadable or show none. */
void place_by_rows(struct definition *definition);

#endif
