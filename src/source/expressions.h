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

#endif
