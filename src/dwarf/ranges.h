/* The addresses of a DIE: low_pc with high_pc, or a range list. */
#ifndef DWARF_RANGES_H
#define DWARF_RANGES_H

#include "dwarf/abbrevs.h"
#include "dwarf/unit_facts.h"

/* A linker leaves 0, 1 or -1 in place of the address of code that it dropped. */
bool range_is_live(const struct image *image, struct range range);

struct range_losses {
	bool is_cut_short; /* The list cannot be decoded to its end. */
	bool has_tombstone;
};

/* Appends all ranges: also inverted ones, and those of discarded code. */
MUST_USE struct dwfind_error *die_ranges_as_written(const struct unit_view *view,
						    const struct die_values *values,
						    range_list *ranges, bool *is_cut_short);
/* Appends the live ranges. */
MUST_USE struct dwfind_error *die_ranges_read(const struct unit_view *view,
					      const struct die_values *values, range_list *ranges,
					      struct range_losses *losses);

/*
 * Appends the ranges of a libdw DIE of `unit` as they are written: also inverted ones, and those of
 * discarded code. `damage` says why they end early, or is NULL. Use it in place of dwarf_ranges()
 * and dwarf_haspc(), which can read outside the file.
 */
MUST_USE struct dwfind_error *die_written_ranges(const struct unit *unit, Dwarf_Die *die,
						 range_list *ranges, const char **damage);

#endif
