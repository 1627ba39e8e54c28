/*
 * The signs, along a function's code, that a statement of its source is running.
 *
 * None is sure. A compiler keeps calls and branches in order, but merges the equal tails of several
 * statements, and gives the result the line of one. It moves other instructions freely, also above
 * their condition. GCC's statement rows stay where their statement began, unless its block is
 * gone. So each sign has a weight: the cost of a reading that does not believe it.
 */
#ifndef POINTS_PATHS_SIGHTINGS_H
#define POINTS_PATHS_SIGHTINGS_H

#include "functions/function_graph.h"
#include "functions/function_index.h"
#include "points/entry/entries.h"
#include "points/entry/hosts.h"
#include "source/statement_graph.h"

enum sign {
	SIGN_INSTRUCTION,
	SIGN_STATEMENT_ROW,
	SIGN_CALL,
	SIGN_BRANCH,
	SIGN_ENTRY,    /* Of an inlined copy. */
	SIGN_EXIT,     /* A return or a tail call. */
	SIGN_HANDOVER, /* The call of a part that was split off, and runs the rest. */
	SIGN_JOINED,   /* No sighting: the condition's code may also test the `if` next to it. */
};

struct sighting {
	enum sign sign;
	uint32_t statement;
	unsigned weight;
	bool is_shared; /* It comes after a join, so the code may be that of several statements. */
	/* Indices in the stretch: where it is first seen, and where it is seen no more. */
	uint32_t first;
	uint32_t after;
	const struct line_row *row; /* The one that starts at `first`, or NULL. */
};

/* Code that runs straight through: it ends where control forks or leaves, and not where it joins.
 */
struct stretch {
	node_list nodes;
	VECTOR(struct sighting) sightings;
	uint32_t fork; /* Its last node, if that is one; else NO_NODE. */
};

struct statement_row {
	uint32_t node;
	uint32_t statement;
	const struct line_row *row;
};

/* One copy of a function, with the statement that each instruction of its host is part of. */
struct labelled_copy {
	const struct host *host;
	const struct instance *instance;
	const struct statement_graph *source;
	const struct function_graph *code;
	const struct function_index *index;
	const site_list *entries; /* Of all the copies in the host. */
	struct node_label {
		uint32_t next; /* NO_NODE at the end of a stretch. */
		/* FUNCTION_END also stands for the code around an inlined copy. */
		uint32_t statement;
		uint32_t last;	    /* Of its stretch. */
		uint32_t block_end; /* The last node of its basic block. */
		uint32_t first_row;
		const struct site *entry;
		bool is_fork;
		bool is_callees; /* It is of a function that the statement calls, inlined. */
	} * nodes;
	VECTOR(struct statement_row) statement_rows; /* By node. */
	uint32_t first_node; /* No node outside these two has a sign of the copy. */
	uint32_t end_node;
	bool hands_over; /* The host calls a part of the function that was split off. */
	uint8_t *signs;	 /* For each statement, a bit for each that it has. */
};

/* Prepares what all the copies in a host share. `copy` has its `host`, `source` and `code`. */
MUST_USE struct dwfind_error *labelled_copy_open(struct labelled_copy *copy);
/* Turns to one instance, given the host's statement rows and entries. */
MUST_USE struct dwfind_error *labelled_copy_choose(struct labelled_copy *copy,
						   const struct instance *instance,
						   const owned_row_list *rows,
						   const site_list *entries);
void labelled_copy_release(struct labelled_copy *copy);

/* Whether `part` is a piece of `whole` that was split off and inlined again. */
bool is_inlined_part_of(const struct host *host, const struct function_die *part,
			const struct function_die *whole);

static inline bool has_sign(const struct labelled_copy *copy, uint32_t statement, enum sign sign)
{
	return copy->signs[statement] & 1 << sign;
}

/* Gives the first node of each basic block of the stretch that starts at `first`. */
#define FOREACH_BLOCK(block, copy, first)                                                          \
	for (uint32_t block = (first); block != NO_NODE;                                           \
	     block = (copy)->nodes[(copy)->nodes[block].block_end].next)

bool stretch_meets_copy(const struct labelled_copy *copy, uint32_t first);

/* Refills `stretch`. With NO_NODE it is that of a conditional tail call, which has only the exit.
 */
MUST_USE struct dwfind_error *stretch_read(const struct labelled_copy *copy, uint32_t first,
					   struct stretch *stretch);
/* Whether its node `at` is of another copy of the function, whose entry the stretch bypasses. */
bool stretch_joins_other_copy(const struct labelled_copy *copy, const struct stretch *stretch,
			      uint32_t at);
void stretch_release(struct stretch *stretch);

#endif
