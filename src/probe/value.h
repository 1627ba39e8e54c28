/* From what the user asks for at a site, to what tracefs fetches there. */
#ifndef PROBE_VALUE_H
#define PROBE_VALUE_H

#include "probe/request.h"
#include "types/types.h"
#include "values/location.h"

/* Either `fetch` or `missing` is set. Reasons are clauses, such as "it is optimised out". */
struct value {
	const char *fetch;
	struct fetch_type type;
	/* What `type` would be in memory. It differs for a member in a register's high bits. */
	struct fetch_type declared;
	const char *caveat; /* How what is shown may differ from the true value. */

	const char *missing;
	enum dwfind_error_code code; /* Of the failure that `missing` would be. */
	enum loss loss;		     /* LOSS_NONE where the location is not to blame. */
};

/* What the sites of one query share. Strings of values go in `arena`. */
struct value_source {
	struct site_set *set;
	struct arena *arena;
	struct map definitions; /* By name, the records that other units were searched for. */
};

/* A site, with the variables around it. */
struct site_scope {
	struct value_source *source;
	const struct site *site;
	bool is_return;
	bool has_frame; /* False where no DIE describes the code. */
	struct frame frame;
	variable_list locals;
};

#define AUTO_SITE_SCOPE CLEANUP(site_scope_release)

void value_source_release(struct value_source *source);

/* In unoptimised code, first moves a site at the entry to where the parameters are stored. */
MUST_USE struct dwfind_error *site_scope_open(struct value_source *source,
					      const struct point *point, struct site *site,
					      bool may_move, struct site_scope *scope);
void site_scope_release(struct site_scope *scope);
/* Whether `variable`, one of the locals, is the one that its name means at the site. */
bool site_scope_shows(const struct site_scope *scope, const struct variable *variable);
/* Says why a scope has no frame. */
MUST_USE struct dwfind_error *site_scope_failure(const struct site_scope *scope,
						 struct value *value);

/* A value that cannot be had is no failure: see `missing`. */
MUST_USE struct dwfind_error *value_by_name(const struct site_scope *scope,
					    const struct argument_request *request,
					    struct value *value);
MUST_USE struct dwfind_error *value_of_variable(const struct site_scope *scope,
						const struct variable *variable,
						const struct argument_request *request,
						struct value *value);
MUST_USE struct dwfind_error *value_of_raw(const struct site_scope *scope,
					   const struct argument_request *request,
					   struct value *value);
/* For a value that its location denies, appends a place where it can be had, if there is one. */
MUST_USE struct dwfind_error *value_suggest_place(const struct site_scope *scope,
						  const struct argument_request *request,
						  struct value *value);

MUST_USE PRINTF_LIKE(4, 5) struct dwfind_error *value_refuse(const struct site_scope *scope,
							     struct value *value,
							     enum dwfind_error_code code,
							     const char *format, ...);
/* Refuses with the reason that a lost, or unfetchable, location gives. */
MUST_USE struct dwfind_error *value_lose(const struct site_scope *scope,
					 const struct location *location, struct value *value);

static inline struct image *scope_image(const struct site_scope *scope)
{
	return scope->source->set->image;
}

#endif
