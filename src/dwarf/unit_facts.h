/* What a unit's root DIE says. */
#ifndef DWARF_UNIT_FACTS_H
#define DWARF_UNIT_FACTS_H

#include "base/range.h"
#include "dwarf/debuginfo.h"

/* An absent string is NULL. */
struct unit_facts {
	const char *name;
	const char *directory;
	const char *producer;
	const char *dwo_name; /* Only a skeleton has one. */
	unsigned language;    /* DW_LANG_*, or 0. */
	bool is_partial;
	bool states_addresses;
	bool has_discarded_code;
	bool has_lines;
	uint64_t lines_offset;
	uint64_t string_offsets_base;
	struct range_span ranges; /* Without those of discarded code. */
};

/* Read on first use, and owned by the debuginfo. A skeleton whose dwo is missing has them too. */
MUST_USE struct dwfind_error *unit_facts(const struct unit *unit, const struct unit_facts **facts);

#endif
