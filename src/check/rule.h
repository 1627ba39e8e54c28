/* What a rule is given, and how it reports. rules.c lists the rules. */
#ifndef CHECK_RULE_H
#define CHECK_RULE_H

#include "dwarf/function_tree.h"
#include "target/symbols.h"

#include <dwfind/check.h>

struct walked_die;

/* One rule's view of an image, on one thread. */
struct inspection {
	const struct rule *rule;
	struct image *image;
	const struct symbols *symbols;
	struct debuginfo *info;		/* NULL in an image with no DWARF. */
	struct finding_store *findings; /* NULL where they are not wanted. */

	const struct unit_contents *contents; /* NULL for inspect_image. */
	struct survey *survey;		      /* Whole only for inspect_image. */
};

/* Each hook may be NULL. A defect is a finding; an error means that the rule could not run. */
struct rule {
	struct dwfind_rule shown;
	bool measures_coverage;	 /* It runs even where its findings are not wanted. */
	unsigned die_attributes; /* inspect_die sees the DIEs that have any of these WALKED_*. */
	struct dwfind_error *(*inspect_die)(struct inspection *, const struct walked_die *);
	struct dwfind_error *(*inspect_unit)(struct inspection *);
	/* Runs once, after all units. */
	struct dwfind_error *(*inspect_image)(struct inspection *);
};

/* What a finding is about. Any part may be left out. */
struct subject {
	const struct unit *unit;
	die_id die;
	const char *function; /* By default, that of the function DIE at or around `die`. */
	die_id function_die;  /* Needed where `die` is not that DIE itself. */
	uint64_t address;     /* A link address. */
	bool has_address;
	const struct dwfind_remedy *remedies;
};

static inline struct subject code_subject(die_id die, uint64_t address)
{
	return (struct subject){.die = die, .address = address, .has_address = true};
}

/* Copies its strings. The message need not name the function, since the finding does. */
MUST_USE PRINTF_LIKE(3, 4) struct dwfind_error *report_finding(struct inspection *inspection,
							       struct subject subject,
							       const char *format, ...);

#endif
