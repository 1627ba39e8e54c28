/* The CONDITION of a traced probe: C's comparisons, &, !, && and ||. */
#ifndef BACKENDS_TRACE_CONDITION_H
#define BACKENDS_TRACE_CONDITION_H

#include "base/vector.h"
#include "probe/request.h"

#include <dwfind/shown.h>

enum condition_kind {
	NODE_CONSTANT,
	NODE_VALUE,
	NODE_NEGATE, /* -A */
	NODE_MASK,   /* A & B */
	/* These give a truth. The other comparisons are these, swapped or under a NOT. */
	NODE_EQUAL,
	NODE_LESS,
	NODE_LESS_EQUAL,
	NODE_NOT,
	NODE_AND,
	NODE_OR,
};

struct condition_node {
	enum condition_kind kind;
	struct condition_node *a, *b;
	struct dwfind_shown constant;
	size_t request; /* Of a value: its index among the requests. */
	const char *text;
	int length;
};

static inline bool condition_is_comparison(const struct condition_node *node)
{
	return node->kind >= NODE_EQUAL && node->kind <= NODE_LESS_EQUAL;
}

typedef VECTOR(struct argument_request) request_list;

/*
 * Reads from `start`, which lies in `text`, to the end. Each value that is named is appended to
 * `requests`, even a name that may prove to be an enumerator's. Fails with USAGE.
 */
MUST_USE struct dwfind_error *condition_parse(const char *text, const char *start,
					      struct arena *arena, request_list *requests,
					      struct condition_node **condition);

enum truth {
	TRUTH_FALSE,
	TRUTH_UNKNOWN, /* It hangs on a value that is missing. */
	TRUTH_TRUE,
};

/* `values` has an item, which may be NULL, for each request. */
enum truth condition_test(const struct condition_node *condition,
			  const struct dwfind_shown *const *values);
/* Whether a node is a number that needs no value. */
bool condition_is_integer(const struct condition_node *node, uint64_t *number, bool *is_negative);

#endif
