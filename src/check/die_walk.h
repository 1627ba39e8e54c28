/* Every DIE of a unit, with the attributes that rules look at. */
#ifndef CHECK_DIE_WALK_H
#define CHECK_DIE_WALK_H

#include "check/rule.h"

enum walked_attribute {
	WALKED_ABSTRACT_ORIGIN,
	WALKED_SPECIFICATION,
	WALKED_CALL_ORIGIN,

	WALKED_HIGH_PC,
	WALKED_RANGES,
	WALKED_LOCATION,
	WALKED_FRAME_BASE,
	WALKED_ATTRIBUTE_COUNT,
};

/* Sets of attributes. */
enum {
	WALKED_LINKS =
		1 << WALKED_ABSTRACT_ORIGIN | 1 << WALKED_SPECIFICATION | 1 << WALKED_CALL_ORIGIN,

	WALKED_CODE = 1 << WALKED_HIGH_PC | 1 << WALKED_RANGES,
	WALKED_LOCATIONS = 1 << WALKED_LOCATION | 1 << WALKED_FRAME_BASE,
	WALKED_FILES = 1 << WALKED_ATTRIBUTE_COUNT, /* `decl_file` or `call_file`. */
};

struct walked_die {
	die_id id;
	die_id function; /* This DIE or the nearest around it that is a function, or NO_DIE. */
	int tag;
	uint64_t decl_file; /* 0 where absent, as is call_file. */
	uint64_t call_file;
	unsigned present; /* The set of `attributes` that it has. */
	Dwarf_Attribute *attributes;
	Dwarf_Die raw;		  /* Set where it has any of `attributes`. */
	struct range_span ranges; /* As written: also inverted ones, and those of discarded code. */
	const char *range_damage; /* Why `ranges` ends early; else NULL. */
};

/* NULL where the DIE lacks it. */
static inline Dwarf_Attribute *walked_attribute(const struct walked_die *die,
						enum walked_attribute which)
{
	return die->present & 1U << which ? &die->attributes[which] : NULL;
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
 * The same, noting each DIE in the survey. It may pass over those that have none of the attributes,
 * and a file below the limit.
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
