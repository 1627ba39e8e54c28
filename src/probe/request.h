/* perf's PROBE grammar: [[GROUP:]EVENT=]POINT [ARG...] */
#ifndef PROBE_REQUEST_H
#define PROBE_REQUEST_H

#include "points/query/grammar.h"
#include "probe/fetch_syntax.h"

enum step_kind {
	STEP_DOT,
	STEP_ARROW,
	STEP_INDEX,
};

struct step {
	const struct step *next;
	enum step_kind kind;
	const char *member;
	int64_t index;
	int prefix_length; /* How much of the expression comes before this step. */
};

enum request_kind {
	REQUEST_VARIABLE,
	REQUEST_RAW,
	REQUEST_PARAMETERS, /* $params */
	REQUEST_LOCALS,	    /* $vars */
};

/* [NAME=]EXPRESSION[:TYPE][@user] */
struct argument_request {
	enum request_kind kind;
	const char *name; /* NULL where none is given. */
	const char *expression;
	const char *variable;
	const struct step *steps;
	struct fetch_type cast;
	bool is_user;
};

struct probe_request {
	const char *group; /* NULL where none is given, as is `event`. */
	const char *event;
	struct point point;
	const struct argument_request *arguments;
	size_t argument_count;
};

/* Fails with USAGE, pointing at the place. The result is in `arena`. */
MUST_USE struct dwfind_error *probe_request_parse(const char *text, struct arena *arena,
						  struct probe_request *request);

#endif
