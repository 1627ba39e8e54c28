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
	struct debuginfo *info; /* NULL in an image with no DWARF. */
	struct findings *findings;

	const struct unit_reading *reading; /* Only for inspect_die and inspect_unit. */
	const struct survey *survey;	    /* Only for inspect_image. */
};

/* Each hook may be NULL. An error from one ends the check of the file, so a defect is no error. */
struct rule {
	struct dwfind_rule shown;
	struct dwfind_error *(*inspect_die)(struct inspection *, const struct walked_die *);
	struct dwfind_error *(*inspect_unit)(struct inspection *);
	/* Runs once, after all units. */
	struct dwfind_error *(*inspect_image)(struct inspection *);
};

/* What a finding is about. Any part may be left out; the rest is filled in from `die`. */
struct subject {
	const struct unit *unit;
	die_id die;
	const char *function;
	uint64_t address; /* A link address. */
	bool has_address;
};

/* Copies its strings. The message need not name the function, since the finding does. */
MUST_USE PRINTF_LIKE(3, 4) struct dwfind_error *report_finding(struct inspection *inspection,
							       struct subject subject,
							       const char *format, ...);

#endif
