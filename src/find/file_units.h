/* Choosing units by the files that their line programs list. */
#ifndef FIND_FILE_UNITS_H
#define FIND_FILE_UNITS_H

#include "dwarf/unit_map.h"

/*
 * The units that list a file whose last component matches that of `pattern`, and those whose
 * list cannot be read, in file order.
 */
MUST_USE struct dwfind_error *units_listing_file(struct debuginfo *info, const char *pattern,
						 unit_list *units);

/* The NOT_FOUND error for a pattern that matches no file, with the nearest. */
MUST_USE struct dwfind_error *no_such_source_file(struct debuginfo *info, const char *pattern);

#endif
