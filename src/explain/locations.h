/* Ranges, expressions and location lists, written as dumpers write them. */
#ifndef EXPLAIN_LOCATIONS_H
#define EXPLAIN_LOCATIONS_H

#include "base/text.h"
#include "dwarf/unit_facts.h"

/* Starts a new line, unless the text is empty. */
void start_entry(struct text *text);
/* As a new entry. */
void write_range(const struct image *image, struct range range, struct text *text);
/* One expression, or an entry for each of a list. False where it ends in damage. */
bool write_location(struct image *image, Dwarf_Die *die, Dwarf_Attribute *attribute,
		    struct text *text);

#endif
