/* The units that a query could not read. Damage in one unit costs that unit only. */
#ifndef DWARF_LOSSES_H
#define DWARF_LOSSES_H

#include "base/caveats.h"
#include "dwarf/debuginfo.h"

/* Zeroed at first. The steps of a parallel loop may share one. */
struct unit_losses {
	size_t count;
	uint32_t first_unit;
	struct dwfind_error *first; /* That of the lowest unit, whichever thread came first. */
};

#define AUTO_LOSSES CLEANUP(unit_losses_release)

/* Consumes the outcome of reading a unit. Only lack of memory is handed back. */
MUST_USE struct dwfind_error *unit_losses_add(struct unit_losses *losses, const struct unit *unit,
					      struct dwfind_error *error);
/* Why an answer may be incomplete, counting what the debuginfo as a whole lacks; else NULL. */
MUST_USE struct dwfind_error *unit_losses_summary(const struct unit_losses *losses,
						  const struct debuginfo *info);
/* Warns with that summary, if there is one. */
MUST_USE struct dwfind_error *unit_losses_add_caveat(const struct unit_losses *losses,
						     const struct debuginfo *info,
						     struct caveats caveats);
/* The same, for a result that keeps no caveats. */
void unit_losses_warn(const struct unit_losses *losses, const struct debuginfo *info);
void unit_losses_release(struct unit_losses *losses);

#endif
