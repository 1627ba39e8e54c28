/* Every DIE of a unit, with the attributes that rules look at. */
#ifndef CHECK_DIE_WALK_H
#define CHECK_DIE_WALK_H

#include "check/rule.h"
#include "dwarf/abbrevs.h"

/* What a DIE may have. The first three are sets of slots. */
enum {
	WALKED_LINKS = 1 << SLOT_ORIGIN | 1 << SLOT_SPECIFICATION | 1 << SLOT_CALL_ORIGIN,
	WALKED_CODE = 1 << SLOT_HIGH_PC | 1 << SLOT_RANGES,
	WALKED_LOCATIONS = 1 << SLOT_LOCATION | 1 << SLOT_FRAME_BASE,
	WALKED_FILES = 1 << 29,	    /* A `decl_file` or `call_file` that is not below the limit. */
	WALKED_PARAMETER = 1 << 30, /* It is a parameter of a function that has addresses. */
};

struct walked_die {
	die_id id;
	die_id function; /* This DIE or the nearest around it that is a function, or NO_DIE. */
	int tag;
	uint64_t decl_file; /* 0 where absent, as is call_file. */
	uint64_t call_file;
	unsigned present; /* WALKED_* */
	const struct die_values *values;
	const struct unit_view *view;
	Dwarf_CU *cu;
	struct range_span ranges; /* As written: also inverted ones, and those of discarded code. */
	const char *range_damage; /* Why `ranges` ends early; else NULL. */
};

/* NO_DIE where the DIE lacks the link, or it leads outside the units. */
static inline die_id walked_link(const struct walked_die *die, enum slot slot)
{
	return die_has(die->values, slot) ? value_reference(die->view, &die->values->of[slot])
					  : NO_DIE;
}

static inline struct subject walked_subject(const struct walked_die *die)
{
	return (struct subject){.die = die->id, .function_die = die->function};
}

typedef struct dwfind_error *die_visitor(void *data, const struct walked_die *die);

/* In file order. Fails with UNREADABLE at the first DIE that cannot be decoded. */
MUST_USE struct dwfind_error *walk_dies(const struct unit *unit, die_visitor *visit, void *data);

struct unit_survey;

/*
 * The same, noting each DIE in the survey. It may pass over those that have nothing of WALKED_*.
 */
MUST_USE struct dwfind_error *survey_dies(const struct unit *unit, uint32_t file_limit,
					  struct unit_survey *survey, die_visitor *visit,
					  void *data);

/*
 * A DIE of the unit whose root is `root`. This is the one place that fills in a Dwarf_Die, since
 * dwarf_offdie() searches for the unit each time, which slows a whole check by a tenth.
 * test_libdw_liberties.py holds the two against each other.
 */
Dwarf_Die die_beside(Dwarf_Die *root, die_id id);

#endif
