/* The DIEs of an assembler, and of Go before 1.20, have no line. The rows of their code do. */
#ifndef FIND_ROW_PLACES_H
#define FIND_ROW_PLACES_H

#include "find/lookup.h"

/* Sets the file and the line of a definition, unless its rows are unreadable or show none. */
void place_by_rows(struct definition *definition);

#endif
