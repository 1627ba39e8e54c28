/* What is worked out once for a unit, and freed with its debuginfo. */
#ifndef DWARF_UNIT_PART_H
#define DWARF_UNIT_PART_H

#include "dwarf/debuginfo.h"

enum unit_part {
	UNIT_FACTS,
	UNIT_FILES,
	UNIT_LINES,
	UNIT_FUNCTIONS,
	UNIT_IDLE_DECLARATIONS,
	UNIT_FUNCTION_INDEX,
	UNIT_DEFINITIONS,
	UNIT_NORETURN_NAMES,
	UNIT_REMNANTS,
	UNIT_NAMES,
	UNIT_SPLIT_PLACES,
	UNIT_PARTS,
};

struct unit_part_reader {
	enum unit_part part;
	size_t size;
	struct dwfind_error *(*read)(const struct unit *unit, void *zeroed);
	void (*release)(void *value); /* May be NULL. */
};

/* Reads a part of a unit on first use. A failure is remembered, and given again. */
MUST_USE struct dwfind_error *unit_part(const struct unit *unit,
					const struct unit_part_reader *reader, void **value);
/* Why the unit's functions or lines could not be read, if they were asked for; else NULL. */
const struct dwfind_error *unit_problem(const struct unit *unit);

#endif
