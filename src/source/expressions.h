/* The little that the text of a statement tells of its values. A macro may stand for anything. */
#ifndef SOURCE_EXPRESSIONS_H
#define SOURCE_EXPRESSIONS_H

#include "source/statement_graph.h"

enum relation {
	RELATION_UNKNOWN,
	RELATION_EQUAL,
	RELATION_UNEQUAL,
	RELATION_LESS, /* Or equal, like the next. */
	RELATION_GREATER,
};

enum constant {
	CONSTANT_NONE,
	CONSTANT_ZERO,
	CONSTANT_NUMBER,
	CONSTANT_NAMED, /* In capitals. */
};

/* A condition that is one comparison. A bare value is compared with zero. */
struct comparison {
	enum relation relation;
	enum constant right;
	bool has_mask;
};

struct comparison statement_comparison(const struct statement_graph *graph, uint32_t statement);
/* Whether it returns or assigns just a constant that may be `value`: a literal, or -ENAME. */
bool statement_may_give(const struct statement_graph *graph, uint32_t statement, int64_t value);

/* A literal, or -ENAME, which may be inside ERR_PTR(). */
struct given_constant {
	bool is_known;
	int64_t number;
	const char *error; /* In the source, with no terminator; NULL for a literal. */
	size_t error_length;
};

/* What the statement returns or assigns, where that is just a constant. */
struct given_constant statement_constant(const struct statement_graph *graph, uint32_t statement);

#endif
