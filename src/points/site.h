/* A site, from the moment that it is chosen to the result that shows it. */
#ifndef POINTS_SITE_H
#define POINTS_SITE_H

#include "base/caveats.h"
#include "dwarf/lines.h"
#include "find/lookup.h"
#include "target/markers.h"

#include <dwfind/sites.h>

/* Whoever chooses a site gives the first part, and the kinds in `shown`. */
struct site {
	uint64_t address; /* The link address. */
	uint16_t view;	  /* Which of the rows at that address is meant. */
	bool is_entry;	  /* Nothing of the function has run yet. */
	/* The instruction is the caller's last before the copy, and may yet set up an argument. */
	bool is_early;
	bool lacks_source; /* It is a line's, which its source would have placed better. */
	/* The line that it stands for. With no `file` and no entry, that of its address is shown.
	 */
	uint32_t line;
	const struct source_file *file;
	/* The function whose variables are in scope. Both are NULL where there is no DIE. */
	const struct function_tree *tree;
	const struct function_die *die;
	/* Both are NULL in code that no function of the lookup accounts for. */
	const struct definition *definition;
	const struct instance *instance;
	/*
	 * Of an inlined copy's exit: one of its last instructions, whose blocks are in scope, or 0;
	 * and the row of its last statement, if that is at the site.
	 */
	uint64_t last_own_address;
	const struct line_row *last_statement;
	bool follows_join; /* Other statements may have ended the copy, and left no row. */
	/* Of a call: the inlined copy, or the function at `callee_entry`. Its `die` may be NULL. */
	struct function_ref callee;
	uint64_t callee_entry;
	const struct marker *marker; /* NULL but for an SDT marker. */
	const char *chosen_by;	     /* In words, the evidence for this address. */
	const char *doubt;	     /* Why it may fire too often or too seldom; else NULL. */

	const struct symbol *symbol; /* The one that holds the address, or NULL. */
	struct dwfind_site shown;
};

typedef VECTOR(struct site) site_list;

struct skipped_site {
	struct dwfind_skipped_site shown;
	struct site site;
};

/* An instance that gives no site. The strings are static. */
struct omission {
	const struct instance *instance;
	const char *code;
	const char *reason;
};

/* What one query has found so far. */
struct site_set {
	struct image *image;	   /* Of a process, the first image that has the point. */
	struct lookup lookup;	   /* Empty for a point that names no function. */
	struct lookup file_lookup; /* The functions of a file that is named by itself. */
	site_list sites;	   /* In the end by address, with no address and branch twice. */
	const struct dwfind_note *caveats;
	struct basis basis;		       /* See site_rests_on(). */
	struct map harmless;		       /* See find_return_hazard(). */
	VECTOR(struct skipped_site *) skipped; /* Their `shown` parts are linked in this order. */
	const struct site_limit *limit;	       /* Set while the sites are being found. */
	struct arena arena;
};

/* By address. Of the sites at one address, the first is the one that gets the probe. */
int site_order(const void *left, const void *right);

MUST_USE struct dwfind_error *site_set_add(struct site_set *set, const struct site *site);
/* Works out a site's symbol, offsets, function, line and callers. */
MUST_USE struct dwfind_error *site_describe(struct site_set *set, struct site *site);
/* Moves a site within its function, and updates its symbol, offsets and line. */
MUST_USE struct dwfind_error *site_move(struct site_set *set, struct site *site, uint64_t address);
MUST_USE PRINTF_LIKE(4, 5) struct dwfind_error *site_add_note(struct site_set *set,
							      struct site *site, const char *code,
							      const char *format, ...);
/* Notes on the site, and keeps for an explanation, that facts came from `basis`, if it is set. */
MUST_USE struct dwfind_error *site_rests_on(struct site_set *set, struct site *site,
					    const struct basis *basis);
/* Where caveats go: those of one site, or with a NULL `site` those of the whole point. */
struct caveats site_caveats(struct site_set *set, struct site *site);

/* Records a copy of a site that gets no probe. The strings must last as long as the set. */
MUST_USE struct dwfind_error *site_set_skip(struct site_set *set, const struct site *site,
					    const char *code, const char *message);
/* Skips an instance as a whole. */
MUST_USE struct dwfind_error *site_set_omit(struct site_set *set, struct omission omission);
/* The start of the list of skipped sites, for a result. */
const struct dwfind_skipped_site *site_set_skipped(const struct site_set *set);
void site_set_release(struct site_set *set);

#endif
