/*
 * Which statement of a C or C++ function can follow which, read from its text alone. Macros are
 * not expanded, so one from a header may hide a jump that the graph lacks.
 */
#ifndef SOURCE_STATEMENT_GRAPH_H
#define SOURCE_STATEMENT_GRAPH_H

#include "source/tokens.h"

enum statement_kind {
	STATEMENT_BRACE, /* The start or the end of the function. */
	STATEMENT_PLAIN,
	STATEMENT_JUMP, /* return, goto, break or continue */
	STATEMENT_IF,	/* The condition alone, like the next two. */
	STATEMENT_SWITCH,
	STATEMENT_LOOP_TEST,
	STATEMENT_LOOP_START, /* It is passed once, however often the loop goes round. */
	STATEMENT_LOOP_STEP,
};

enum {
	FUNCTION_START = 0,
	FUNCTION_END = 1,
	MOST_STATEMENTS = 8192,
};

#define NO_STATEMENT UINT32_MAX

struct statement {
	enum statement_kind kind;
	uint32_t start; /* Offsets in the source. */
	uint32_t end;
	uint32_t line;
	/*
	 * The first statement with the same text, and the first that does the same thing: that
	 * calls the same function, or assigns to the same place. A compiler may give such
	 * statements one code.
	 */
	uint32_t same_text;
	uint32_t same_action;
	bool starts_line; /* It is the one that a probe on the line stands for. */
	bool starts_arm;  /* Only one way out of a condition leads to it. */
	bool is_macro;	  /* By its capitals, and one that the file does not define with a jump. */
	bool has_call;	  /* Or a macro that looks like one. */
	bool may_be_left_out; /* It is in a branch of an #if that may not have been compiled. */
	/*
	 * Of a condition, the true one comes first. A switch has one for each label, and then its
	 * default. One that leads nowhere is NO_STATEMENT.
	 */
	VECTOR(uint32_t) successors;
};

struct statement_graph {
	const struct source_text *source;
	VECTOR(struct statement) statements; /* After the two braces, in the order of the text. */
};

/*
 * Reads the body that `brace` opens; `compiled` tells which branch of each #if to take. The graph
 * stays empty where the text is no function body, or has too many statements.
 */
MUST_USE struct dwfind_error *statement_graph_read(const struct source_text *source,
						   const char *brace, struct line_set compiled,
						   struct statement_graph *graph);
void statement_graph_release(struct statement_graph *graph);

/* The statement that the code of a line and a column is part of. Column 0 is the line's first. */
uint32_t statement_at(const struct statement_graph *graph, uint32_t line, uint32_t column);

static inline bool is_condition(const struct statement *statement)
{
	return statement->kind == STATEMENT_IF || statement->kind == STATEMENT_SWITCH ||
	       statement->kind == STATEMENT_LOOP_TEST;
}

#endif
