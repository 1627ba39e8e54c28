/* perf's PROBE grammar: [[GROUP:]EVENT=]POINT [ARG...] [if CONDITION] */
#ifndef PROBE_REQUEST_H
#define PROBE_REQUEST_H

#include "points/query/grammar.h"
#include "probe/fetch_syntax.h"
#include "values/type_search.h"

enum step_kind {
	STEP_DOT,
	STEP_ARROW,
	STEP_INDEX,
	STEP_TARGET,  /* *p */
	STEP_ADDRESS, /* &x */
	STEP_CAST,
	STEP_CONTAINER, /* container_of(p, TYPE, MEMBER) */
};

struct type_spelling {
	const char *text; /* As typed. */
	enum type_keyword keyword;
	const char *name; /* Without qualifiers. */
	unsigned stars;
};

/* Each step works on what the one before it gave. */
struct step {
	const struct step *next;
	enum step_kind kind;
	const char *member;
	int64_t index;
	struct type_spelling type;
	const struct step *path; /* From the container to the member. */
	const char *operand;	 /* In the text of the probe. */
	int operand_length;
};

enum request_kind {
	REQUEST_VARIABLE,
	REQUEST_RAW,
	REQUEST_PARAMETERS, /* $params or $arg* */
	REQUEST_LOCALS,	    /* $vars */
};

/* [NAME=]EXPRESSION[:TYPE][@user] */
struct argument_request {
	enum request_kind kind;
	const char *name; /* NULL where none is given. */
	const char *expression;
	const char *variable;
	const char *raw_base; /* A raw fetch: the whole, or what the steps start from. */
	const struct step *steps;
	struct fetch_type cast;
	bool is_user;
	bool is_optional; /* The plan neither fails nor warns where it has no value. */
	bool is_implied;  /* By $params or $vars, or as the result of a path. */
};

struct probe_request {
	const char *group; /* NULL where none is given, as is `event`. */
	const char *event;
	struct point point;
	const struct argument_request *arguments;
	size_t argument_count;
	const char *text;
	const char *condition; /* In `text`, what follows a lone "if"; else NULL. */
};

/* Fails with USAGE, pointing at the place. The result is in `arena`. */
MUST_USE struct dwfind_error *probe_request_parse(struct dwfind_target *target, const char *text,
						  struct arena *arena,
						  struct probe_request *request);
/* Reads one ARG, from `start` up to `end`, which lie in `text`. */
MUST_USE struct dwfind_error *argument_parse(const char *text, const char *start, const char *end,
					     struct arena *arena,
					     struct argument_request *argument);

#endif
