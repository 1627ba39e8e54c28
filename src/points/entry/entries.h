/* The addresses at which a function is entered: one hit for each call is the aim. */
#ifndef POINTS_ENTRY_ENTRIES_H
#define POINTS_ENTRY_ENTRIES_H

#include "points/site.h"

struct entries {
	site_list taken; /* Those of one instance come together. */
	VECTOR(struct omission) omitted;
};

#define AUTO_ENTRIES CLEANUP(entries_release)

/* Fills `entries`, which starts zeroed. Each instance is taken at least once, or omitted. */
MUST_USE struct dwfind_error *definition_entries(struct site_set *set,
						 const struct definition *definition,
						 struct entries *entries);
void entries_release(struct entries *entries);

/* The entry that the DIE or the symbol gives, with no look at other evidence. */
struct site recorded_entry(const struct instance *instance);

#endif
