/* From what the user asks for at a site, to a tree that a back end takes or refuses. */
#ifndef PROBE_VALUE_H
#define PROBE_VALUE_H

#include "probe/request.h"
#include "values/location.h"

/* Either `term` or `missing` is set. Reasons are clauses, such as "it is optimised out". */
struct value {
	struct object object;  /* What a name and its steps stand for. Void for a raw fetch. */
	const char *symbol;    /* Of the variable that it starts from. */
	Dwarf_Die declaration; /* The variable or member that it is; absent behind a pointer. */
	/* 0 where the object is past the end of a container. A back end that tests it clears it. */
	const struct dwfind_term *is_present;
	bool is_result;	    /* It is $retval, with no type given. */
	const char *caveat; /* How what is shown may differ from the true value. */

	/* What is recorded: a number, or a load at the place of a string or an array. */
	const struct dwfind_term *term;
	unsigned bits;			  /* Of a number: how many of the low ones are its own. */
	const struct dwfind_term *length; /* Of a string that has one, in bytes. */
	struct fetch_type declared;	  /* The form in which it is shown. */
	struct fetch_type type;		  /* As this site gives it, which may be as a bit-field. */
	/* What the back end has made of the term: text in its language, or another tree. */
	const char *fetch;
	const struct dwfind_term *reached;
	struct view *view; /* Where the value is computed and shown here, and not by the kernel. */

	const char *missing;
	enum dwfind_error_code code; /* Of the failure that `missing` would be. */
	enum loss loss;		     /* LOSS_NONE where the location is not to blame. */
};

struct btf_file;
struct site_scope;
struct planned_event;

/* What carries a plan out. */
struct backend {
	const char *name;
	/* What it shows for a number, and for a string, at a site that lacks the value. */
	const char *filler;
	const char *string_filler;
	/*
	 * Refuses a value, or fills in the rest of it. It comes with an object or, from a raw fetch
	 * or a marker, with `term`, `bits` and `declared`. One that has no text to be copied, as a
	 * marker's, has no `request`.
	 */
	struct dwfind_error *(*record)(const struct site_scope *scope,
				       const struct argument_request *request, struct value *value);
	/* Leaves out the columns that do not fit, or fails. NULL where all do. */
	struct dwfind_error *(*fit)(const struct planned_event *event);
	bool takes_lengths;  /* It can read a string that ends in no NUL. */
	bool takes_branches; /* It can test a site's condition. */
};

/* What the sites of one query share. Terms and strings go in `arena`. */
struct value_source {
	struct site_set *set;
	const struct backend *backend;
	struct term_maker maker;
	struct arena *arena;
	struct type_finder types;
	struct map globals;   /* What each search for a global gave. */
	struct map namesakes; /* The globals of a name in all units. */
	struct map shown_types;
};

/* A site, with the variables around it. */
struct site_scope {
	struct value_source *source;
	const struct site *site;
	bool is_return;
	bool has_frame; /* False where no DIE describes the code. */
	struct frame frame;
	unsigned language;  /* DW_LANG_*, or 0. */
	bool has_variables; /* `locals` is known: from the frame, or else from a prototype. */
	variable_list locals;
	bool has_result_type;
	struct type result;

	/* What stands in for a frame; see declared_scope.h. The strings are clauses, or NULL. */
	const struct btf_file *btf;
	const char *refusal; /* Why it gives no variables. */
	const char *doubt;   /* How they may be wrong. */
};

#define AUTO_SITE_SCOPE CLEANUP(site_scope_release)

/* `set` must be resolved. */
struct value_source value_source_for(struct site_set *set, const struct backend *backend,
				     struct arena *arena);
void value_source_release(struct value_source *source);

/* In unoptimised code, first moves a site at the entry to where the parameters are stored. */
MUST_USE struct dwfind_error *site_scope_open(struct value_source *source,
					      const struct point *point, struct site *site,
					      bool may_move, struct site_scope *scope);
void site_scope_release(struct site_scope *scope);
/* Whether `variable`, one of the locals, is the one that its name means at the site. */
bool site_scope_shows(const struct site_scope *scope, const struct variable *variable);
/* Says why a scope has no variables. */
MUST_USE struct dwfind_error *site_scope_failure(const struct site_scope *scope,
						 struct value *value);

/* Refuses `value` for what only DWARF can tell. `lack` is a clause. */
MUST_USE struct dwfind_error *site_scope_needs_dwarf(const struct site_scope *scope,
						     const char *lack, struct value *value);

/* Gives `value` the variable's object, or refuses it. */
MUST_USE struct dwfind_error *value_start(const struct site_scope *scope,
					  const struct variable *variable, struct value *value);

/* Each ends by asking the back end. A value that cannot be had is no failure: see `missing`. */
MUST_USE struct dwfind_error *value_by_name(const struct site_scope *scope,
					    const struct argument_request *request,
					    struct value *value);
MUST_USE struct dwfind_error *value_of_variable(const struct site_scope *scope,
						const struct variable *variable,
						const struct argument_request *request,
						struct value *value);
/* For a value that has been started. */
MUST_USE struct dwfind_error *value_finish(const struct site_scope *scope,
					   const struct argument_request *request,
					   struct value *value);
MUST_USE struct dwfind_error *value_of_raw(const struct site_scope *scope,
					   const struct argument_request *request,
					   struct value *value);
/* For a value that its location denies, appends a place where it can be had, if there is one. */
MUST_USE struct dwfind_error *value_suggest_place(const struct site_scope *scope,
						  const struct argument_request *request,
						  struct value *value);

/* Replaces the value's object, a pointer or a reference, by what it leads to. May refuse. */
MUST_USE struct dwfind_error *value_follow(const struct site_scope *scope,
					   const struct argument_request *request,
					   struct value *value);
/*
 * Gives a tree of the value in what a probe can read: registers, memory, constants and the kernel's
 * symbols. Refuses the value where there is none.
 */
MUST_USE struct dwfind_error *value_reach(const struct site_scope *scope, struct value *value,
					  const struct dwfind_term *term,
					  const struct dwfind_term **reached);

MUST_USE PRINTF_LIKE(4, 5) struct dwfind_error *value_refuse(const struct site_scope *scope,
							     struct value *value,
							     enum dwfind_error_code code,
							     const char *format, ...);
/* Refuses for a term that has a loss. */
MUST_USE struct dwfind_error *value_lose(const struct site_scope *scope,
					 const struct dwfind_term *lost, struct value *value);

/* Gives a tree and a type as the public API shows them. Either may be NULL, and stays so. */
MUST_USE struct dwfind_error *value_publish(struct value_source *source,
					    const struct dwfind_term *term, const struct type *type,
					    const struct dwfind_term **shown_term,
					    const struct dwfind_type **shown_type);

static inline struct image *scope_image(const struct site_scope *scope)
{
	return scope->source->set->image;
}

static inline const struct term_maker *scope_maker(const struct site_scope *scope)
{
	return &scope->source->maker;
}

static inline const char *backend_name(const struct site_scope *scope)
{
	return scope->source->backend->name;
}

#endif
