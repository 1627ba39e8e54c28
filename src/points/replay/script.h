/* For a copy and each that is inlined into it, what its lines are on any way through the code. */
#ifndef POINTS_REPLAY_SCRIPT_H
#define POINTS_REPLAY_SCRIPT_H

#include "points/paths/passages.h"

#include <dwfind/path.h>

/* A source function, as the copies that one route holds have it. */
struct function_source {
	struct dwfind_path_line model; /* It has the function and the file. */
	const struct source_text *source;
	/* Empty where there is no source in C or C++ that fits. Then its scripts have cues. */
	struct statement_graph graph;
	bool *is_shown; /* By statement. */
};

/* A line that an instruction shows by its rows. Line 0 is an entry of the copy. */
struct cue {
	uint32_t node;
	uint32_t order;
	uint32_t line;
	bool is_condition;
};

struct script {
	const struct function_source *function;
	struct passages passages;
	VECTOR(struct cue) cues; /* By node. */
	uint32_t call;		 /* The statement of its caller that calls it, or else the line. */
	uint32_t first_callee;	 /* Indices, or NO_INDEX. */
	uint32_t next_callee;
};

struct scripts {
	VECTOR(struct script) all; /* By DIE, from the copy's own on. Some have no `function`. */
	VECTOR(struct function_source *) functions;
	struct arena arena;
};

/* Fills `scripts`, which starts zeroed. The copy has a DIE, and its code a graph. */
MUST_USE struct dwfind_error *scripts_read(struct image *image, const struct site *copy,
					   struct scripts *scripts);
void scripts_release(struct scripts *scripts);

static inline bool has_statements(const struct function_source *function)
{
	return function->graph.statements.count > 0;
}

#endif
