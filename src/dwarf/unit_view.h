/* Setting a unit up for a pass over its bytes. */
#ifndef DWARF_UNIT_VIEW_H
#define DWARF_UNIT_VIEW_H

#include "dwarf/abbrevs.h"

struct unit_root {
	struct unit_view view;
	struct abbrev_table *abbrevs; /* The calling worker's, until it opens another unit. */
	uint16_t tag;
	struct die_values values;
	struct cursor children; /* Empty where there are none. */
};

/* Reads the unit's own root DIE, even a skeleton's. */
MUST_USE struct dwfind_error *unit_root_read(const struct unit *unit, struct unit_root *root);
/* The same, but for a skeleton it reads the split unit's. */
MUST_USE struct dwfind_error *unit_root_read_full(const struct unit *unit, struct unit_root *root);

#endif
