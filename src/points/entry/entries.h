/* The addresses at which a function is entered: one hit for each call is the aim. */
#ifndef POINTS_ENTRY_ENTRIES_H
#define POINTS_ENTRY_ENTRIES_H

#include "find/lookup.h"

struct entry {
	const struct instance *instance;
	uint64_t address;
	uint16_t view;
	const char *chosen_by; /* In words, the evidence for this address. */
	const char *doubt;     /* Why it may fire more or less often than the calls; else NULL. */
	/* The instruction is the caller's last before the copy, and may yet set up an argument. */
	bool is_early;
};

typedef VECTOR(struct entry) entry_list;

/* An instance that gives no site. */
struct omission {
	const struct instance *instance;
	const char *code;
	const char *reason;
};

/* All strings are static. */
struct entries {
	entry_list taken; /* Those of one instance come together. */
	VECTOR(struct omission) omitted;
};

#define AUTO_ENTRIES CLEANUP(entries_release)

/* Fills `entries`, which starts zeroed. Each instance is taken at least once, or omitted. */
MUST_USE struct dwfind_error *definition_entries(const struct lookup *lookup,
						 const struct definition *definition,
						 struct entries *entries);
void entries_release(struct entries *entries);

/* The entry that the DIE or the symbol gives, with no look at other evidence. */
struct entry recorded_entry(const struct instance *instance);

#endif
