/* From a probe point to its sites. Every action reads these, so no two can disagree. */
#ifndef POINTS_SITES_H
#define POINTS_SITES_H

#include "base/caveats.h"
#include "points/entry/entries.h"
#include "points/query/grammar.h"
#include "target/markers.h"

#include <dwfind/sites.h>

struct site {
	struct dwfind_site shown;
	uint64_t address;	     /* The link address. */
	uint16_t view;		     /* Which of the rows at that address is meant. */
	const struct symbol *symbol; /* The one that holds the address, or NULL. */
	/* The function whose variables are in scope. Both are NULL where there is no DIE. */
	const struct function_tree *tree;
	const struct function_die *die;
	const struct instance *instance; /* NULL for a point that names no function. */
	const struct marker *marker;	 /* NULL but for a marker. */
	bool is_entry;			 /* Nothing of the function has run yet. */
	bool is_early;			 /* As in struct entry. */
	const char *chosen_by;		 /* In words, the evidence for this address. */
};

struct skipped_site {
	struct dwfind_skipped_site shown;
	struct site site;
};

struct site_set {
	struct image *image;	   /* Of a process, the first image that has the point. */
	struct lookup lookup;	   /* Empty for a point that names no function. */
	VECTOR(struct site) sites; /* In address order, no address twice. */
	const struct dwfind_note *caveats;
	VECTOR(struct skipped_site *) skipped; /* Their `shown` parts are linked in this order. */
	struct arena arena;
};

/*
 * Fails where there is no site, and warns of what the user must know. On failure `set` still holds
 * the decisions made, so release it either way. `options` may be NULL.
 */
MUST_USE struct dwfind_error *sites_resolve(struct dwfind_target *target, const struct point *point,
					    const struct dwfind_site_options *options,
					    struct site_set *set);
/* Moves a site within its function, and updates its symbol, offsets and line. */
MUST_USE struct dwfind_error *site_move(struct site_set *set, struct site *site, uint64_t address);
MUST_USE PRINTF_LIKE(4, 5) struct dwfind_error *site_add_note(struct site_set *set,
							      struct site *site, const char *code,
							      const char *format, ...);
/* Where caveats go: those of one site, or with a NULL `site` those of the whole point. */
struct caveats site_caveats(struct site_set *set, struct site *site);
/* Records a copy of a site that gets no probe. The strings must last as long as the set. */
MUST_USE struct dwfind_error *site_set_skip(struct site_set *set, const struct site *site,
					    const char *code, const char *message);
/* The start of the list of skipped sites, for a result. */
const struct dwfind_skipped_site *site_set_skipped(const struct site_set *set);
void site_set_release(struct site_set *set);

#endif
