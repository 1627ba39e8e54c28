/* What rules see of the unit in hand. It is dropped before the next, so memory stays small. */
#ifndef CHECK_UNIT_CONTENTS_H
#define CHECK_UNIT_CONTENTS_H

#include "check/rule.h"
#include "dwarf/lines.h"

/* A part that cannot be read is empty. */
struct unit_contents {
	const struct unit *unit;
	struct unit_facts facts; /* With the producer and language of a split unit. */
	struct function_tree tree;
	struct line_table lines;
	uint32_t file_limit; /* One past the highest file index; UINT32_MAX where unknown. */
	struct dwfind_error *die_damage; /* Has the code MISSING_FILE for a dwo or dwz file. */
	struct dwfind_error *line_damage;
};

#define AUTO_UNIT_CONTENTS CLEANUP(unit_contents_release)

/* Fails only for lack of memory. */
MUST_USE struct dwfind_error *unit_contents_read(const struct unit *unit,
						 struct unit_contents *contents);
void unit_contents_release(struct unit_contents *contents);

#endif
