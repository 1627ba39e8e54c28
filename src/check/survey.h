/* The little that is kept of each unit, for the rules that must see the whole image. */
#ifndef CHECK_SURVEY_H
#define CHECK_SURVEY_H

#include "check/die_walk.h"
#include "check/prototypes.h"
#include "check/unit_contents.h"
#include "functions/identity.h"

#include <limits.h>

/* One range of an out-of-line function. */
struct code_piece {
	struct range range;
	uint64_t entry; /* Of the function, so it may lie in another piece. */
	die_id die;
	struct identity identity;
	bool holds_entry;
	bool is_whole; /* The function has no other piece. */
};

/* A function DIE with no live code of its own, which has a symbol or may be a prototype. */
struct codeless_function {
	die_id die;
	struct identity identity;
	const struct symbol *symbol; /* One of its name that may be its own, or NULL. */
	enum prototype_likeness likeness;
	bool is_c_function_in_cxx; /* It has unnamed parameters, and no linkage name or scope. */
	bool may_be_cxx_inline;	   /* One that is dropped leaves the same DIE as a prototype. */
};

/* An origin or a specification, whose target cannot be judged until its unit has been walked. */
struct pending_link {
	die_id from;
	die_id function;
	die_id to;
	uint16_t attribute;
	uint16_t tag;
};

typedef VECTOR(struct pending_link) link_list;

struct listed_parameter {
	die_id function;
	die_id id;
	die_id origin;
};

typedef VECTOR(struct listed_parameter) parameter_list;

struct unit_survey {
	VECTOR(uint8_t) die_starts; /* A bit for each byte of the unit. */
	link_list links;
	parameter_list listed; /* Those of its functions with code, until they are counted. */
	VECTOR(struct code_piece) pieces;
	VECTOR(struct codeless_function) codeless;
	VECTOR(die_id) origins; /* The DIEs that its instances and abstract functions lead to. */
	struct dwfind_parameter_coverage parameters;
	struct dwfind_parameter_coverage inlined_parameters;
	struct unit_facts facts;
	bool is_readable;
};

struct survey {
	struct unit_survey *units; /* By index. A thread touches only that of its unit. */
	size_t unit_count;
	_Atomic(const char *) *symbolless; /* Some names that no symbol has, by their addresses. */

	/* survey_finish() moves these here from the units. */
	VECTOR(struct code_piece) pieces; /* By address. */
	range_index pieces_by_address;
	VECTOR(struct codeless_function) codeless;
	VECTOR(die_id) origins;	     /* Sorted. */
	struct map pieces_by_name;   /* For external functions, by symbol name. */
	struct map codeless_by_code; /* By the address of their symbols. */
};

#define AUTO_SURVEY CLEANUP(survey_release)

MUST_USE struct dwfind_error *survey_start(struct survey *survey, size_t unit_count);
MUST_USE struct dwfind_error *survey_expect_dies(struct unit_survey *unit, size_t unit_size);

static inline void survey_add_die(struct unit_survey *unit, die_id die)
{
	uint32_t offset = die_offset_in_unit(die);
	unit->die_starts.items[offset / CHAR_BIT] |= 1U << offset % CHAR_BIT;
}

MUST_USE struct dwfind_error *survey_add_functions(struct survey *survey,
						   const struct unit_contents *contents,
						   const struct symbols *symbols);
MUST_USE struct dwfind_error *survey_finish(struct survey *survey);
void survey_release(struct survey *survey);

static inline struct unit_survey *survey_of_unit(const struct inspection *inspection,
						 const struct unit *unit)
{
	return &inspection->survey->units[unit->index];
}

static inline struct unit_survey *survey_of_die(const struct inspection *inspection, die_id die)
{
	return survey_of_unit(inspection, debuginfo_unit_of(inspection->info, die));
}

bool survey_has_die(const struct unit_survey *unit, die_id die);
bool survey_is_origin(const struct survey *survey, die_id die);
/* A piece that holds `address`, or NULL. */
const struct code_piece *survey_piece_at(const struct survey *survey, uint64_t address);

#endif
