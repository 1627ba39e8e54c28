/* The variables at the sites of a probe point. */
#ifndef DWFIND_VARIABLES_H
#define DWFIND_VARIABLES_H

#include <dwfind/sites.h>
#include <dwfind/values.h>

enum dwfind_variable_kind {
	DWFIND_VARIABLE_PARAMETER,
	DWFIND_VARIABLE_LOCAL,
	DWFIND_VARIABLE_GLOBAL,
};

/* Code from `start` up to, but not including, `end`. Both are offsets from `symbol`. */
struct dwfind_variable_range {
	const struct dwfind_variable_range *next;
	const char *symbol;
	uint64_t start;
	uint64_t end;
};

struct dwfind_variable {
	const struct dwfind_variable *next;
	const char *name;
	const char *type;
	enum dwfind_variable_kind kind;
	const char *fetch;   /* As FETCH:TYPE. NULL also where only its parts can be fetched. */
	const char *missing; /* Why a probe here can fetch neither it nor a part; else NULL. */
	const struct dwfind_variable_range *ranges; /* Where it can, if they were asked for. */
	/* Where it is, whatever a probe can fetch. NULL for a global that the file does not place.
	 */
	const struct dwfind_term *value;
	const struct dwfind_type *value_type;
};

/* A site, with its parameters in order, then its locals, then the globals. */
struct dwfind_scope {
	const struct dwfind_site *site;
	const struct dwfind_variable *variables;
};

/* In address order. */
struct dwfind_scopes {
	const struct dwfind_scope *const *items;
	size_t count;
	const struct dwfind_note *caveats; /* Those of the point as a whole; a site has its own. */
	const struct dwfind_skipped_site *skipped;
};

/* Start from DWFIND_VARIABLE_OPTIONS; `size` lets the struct grow. */
struct dwfind_variable_options {
	size_t size;
	const struct dwfind_site_options *sites; /* May be NULL. */
	const char *filter;			 /* On names, in perf's grammar. NULL passes all. */
	bool with_globals;			 /* Those that the site's unit knows. */
	bool with_ranges;
};

/* clang-format off */
#define DWFIND_VARIABLE_OPTIONS {sizeof(struct dwfind_variable_options), NULL, NULL, false, false}
/* clang-format on */

/*
 * Lists the variables at each site of `point`. In unoptimised code, an entry moves past the
 * prologue. `options` may be NULL. Fails as dwfind_find_sites() does, and with MISSING_FILE or
 * REFUSED where no site has debuginfo. The caller frees the result, before closing the target. It
 * never changes, so threads may share it.
 */
DWFIND_API struct dwfind_error *dwfind_list_variables(struct dwfind_target *target,
						      const char *point,
						      const struct dwfind_variable_options *options,
						      struct dwfind_scopes **scopes);
DWFIND_API void dwfind_scopes_free(struct dwfind_scopes *scopes);

#endif
