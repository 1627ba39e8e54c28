/*
 * Which statements ran along one stretch of code. A reading is a path through the graph of
 * statements. It pays for each sighting that it does not believe, and for each statement that it
 * passes unseen although that has signs elsewhere. The cheapest is taken.
 */
#ifndef POINTS_PATHS_READING_H
#define POINTS_PATHS_READING_H

#include "points/paths/sightings.h"

enum {
	/* That of a jump which the graph lacks, such as one that a macro hides. */
	LEAP_COST = 16,
	/* A reading that costs no more than this above the cheapest is as likely. */
	RIVAL_MARGIN = 1,
	MOST_BANS = 2,
};

/* A statement is entered. */
struct step {
	uint32_t statement;
	uint32_t at; /* An index in the stretch. */
	const struct line_row *row;
	enum sign sign;
	bool is_seen; /* Only then is there a `sign`. */
	bool is_leap;
	bool is_shared;
};

struct reading {
	VECTOR(struct step) steps;
	uint32_t end; /* The statement that runs at the end; NO_STATEMENT where that is unknown. */
	unsigned cost;
	unsigned ignored_calls; /* And branches. */
};

/* What the stretches after a fork would cost, were it part of a statement. */
typedef struct dwfind_error *prospect(void *data, uint32_t fork, uint32_t statement,
				      unsigned *cost);

struct reading_terms {
	uint32_t start; /* NO_STATEMENT where it is unknown. */
	/* Edges of the graph of statements that may not be taken. */
	struct edge bans[MOST_BANS];
	size_t ban_count;
	prospect *prospect; /* May be NULL. */
	void *prospect_data;
};

/* Room for the search of the graph of statements. Start with all but `copy` zeroed. */
struct path_reader {
	const struct labelled_copy *copy;
	struct reach {
		uint32_t search; /* The other fields hold only if this is the latest. */
		uint32_t previous;
		unsigned cost;
	} * reached;
	/* Twice for each statement that is the first of its text or action: the nearest like it. */
	struct twin {
		uint32_t search;
		uint32_t statement;
	} * twins;
	uint32_t search;
	node_list queues[LEAP_COST];
};

#define AUTO_READING CLEANUP(reading_release)

/* Refills `reading`. */
MUST_USE struct dwfind_error *read_path(struct path_reader *reader, const struct stretch *stretch,
					const struct reading_terms *terms, struct reading *reading);
/* Only its cost. */
MUST_USE struct dwfind_error *path_cost(struct path_reader *reader, const struct stretch *stretch,
					uint32_t start, unsigned *cost);
void reading_release(struct reading *reading);
void path_reader_release(struct path_reader *reader);

#endif
