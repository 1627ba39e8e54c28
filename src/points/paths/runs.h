/* How sure a reading is of each statement, by what the readings that come near it say. */
#ifndef POINTS_PATHS_RUNS_H
#define POINTS_PATHS_RUNS_H

#include "points/paths/reading.h"

enum certainty {
	RUN_SURE,
	RUN_LIKELY,   /* It is seen, but a reading without it is as good. */
	RUN_POSSIBLE, /* It is on one of several readings, or on none where the code is lost. */
	RUN_RESUMED,  /* The first thing seen in code that is entered in an unknown way. */
};

/* A statement that starts to run in a passage. */
struct run {
	uint32_t statement;
	uint32_t node;		    /* NO_NODE where the passage has no instruction. */
	const struct line_row *row; /* The one that shows it there, or NULL. */
	enum certainty certainty;
	enum dwfind_branch
		select; /* It runs only with this outcome of a conditional move at `node`. */
};

typedef VECTOR(struct run) run_list;

static inline void doubt_run(struct run *run)
{
	if (run->certainty == RUN_SURE)
		run->certainty = RUN_LIKELY;
}

/* Casts doubt on successive runs, up to the first jump or condition among them. */
void doubt_arm(const struct statement_graph *graph, struct run *runs, size_t count);

/* One way out of a fork, and its cheapest reading. */
struct way {
	struct path_reader *reader;
	struct stretch stretch;
	struct reading_terms terms;
	struct reading best;
	run_list *runs;
	uint32_t first_run;
};

/*
 * Appends a run for each step of the reading, and then those of its rivals. `fork` is NO_NODE where
 * the code is entered. `doubted` is another reading that is known to be as likely, or NULL.
 */
MUST_USE struct dwfind_error *way_add_runs(struct way *way, uint32_t fork,
					   const struct reading *doubted);

#endif
