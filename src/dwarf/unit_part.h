/* What is worked out once for a unit, and freed with its debuginfo. */
#ifndef DWARF_UNIT_PART_H
#define DWARF_UNIT_PART_H

#include "dwarf/debuginfo.h"

enum unit_part {
	UNIT_FACTS,
	UNIT_FILES,
	UNIT_SPLIT_PLACES,
	/* A visit drops the parts from here on. */
	UNIT_LINES,
	UNIT_FUNCTIONS,
	UNIT_IDLE_DECLARATIONS,
	UNIT_FUNCTION_INDEX,
	UNIT_DEFINITIONS,
	UNIT_NORETURN_NAMES,
	UNIT_REMNANTS,
	UNIT_NAMES,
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

/*
 * Until the visit ends, what this worker reads of the unit's lines and functions is its own, and is
 * then dropped: filling new memory costs more than reading them. Names and files outlast it. A unit
 * that is visited again keeps all. `unit` may be NULL, and is given back.
 */
const struct unit *unit_visit_begin(const struct unit *unit);
void unit_visit_end(const struct unit *const *unit);
#define VISIT_UNIT(which)                                                                          \
	__attribute__((unused)) CLEANUP(unit_visit_end) const struct unit *const visited_ =        \
		unit_visit_begin(which)

bool unit_is_visited(const struct unit *unit);
/* Moves a vector of a part to the debuginfo's arena, unless the part is to be dropped. */
#define UNIT_SETTLE(unit, vector)                                                                  \
	(unit_is_visited(unit) ? NULL : VECTOR_SETTLE(vector, debuginfo_arena((unit)->info)))

#endif
